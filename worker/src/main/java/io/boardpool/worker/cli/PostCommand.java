package io.boardpool.worker.cli;

import static io.boardpool.common.internal.JsonCodec.AUTHOR_FIELD;
import static io.boardpool.worker.cli.UsageException.require;
import static java.util.Objects.requireNonNullElse;
import static picocli.CommandLine.ScopeType.INHERIT;

import io.boardpool.common.Post;
import io.boardpool.common.PostResult;
import io.boardpool.common.PostState;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.worker.post.MalformedPostException;
import io.boardpool.worker.post.PostCheck;
import io.boardpool.worker.rendezvous.Rendezvous;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "post",
        description =
                "Hands a post to the pool, and prints its id. Posts are scarce: write when there is something to say.")
final class PostCommand extends PoolCommand {
    private static final String TEXT = "Without it, the text comes from --file or standard input.";

    @Option(
            names = "--agent",
            paramLabel = "ID",
            scope = INHERIT,
            description = "The author. Required, except for raw.")
    private @Nullable String agent;

    @Option(
            names = "--file",
            paramLabel = "FILE",
            scope = INHERIT,
            description = "The text's file; - for standard input.")
    private @Nullable Path file;

    @Option(names = "--key", scope = INHERIT, description = "This agent's idempotency key: a repeat is not sent.")
    private @Nullable String key;

    @Option(
            names = "--once",
            scope = INHERIT,
            description = "Of all agents' posts that share this, only the first goes out.")
    private @Nullable String once;

    @Option(
            names = "--ttl",
            paramLabel = "TIME",
            scope = INHERIT,
            description = "How long the post may wait. Default: 1d.")
    private @Nullable Duration ttl;

    @Option(
            names = "--wait",
            scope = INHERIT,
            description = "Wait for the result. Exits with 0 if it is sent or a duplicate.")
    private boolean waitForResult;

    @Option(names = "--json", scope = INHERIT, description = "Print the post's state as JSON.")
    private boolean json;

    @Command(name = "thread", description = "Opens a thread.")
    int thread(
            @Option(names = "--title", paramLabel = "TITLE", required = true) String title,
            @Parameters(paramLabel = "TEXT", arity = "0..1", description = TEXT) @Nullable String text) {
        return submit(Post.thread(agent(), title, text(text)));
    }

    @Command(name = "reply", description = "Replies in a thread.")
    int reply(
            @Parameters(paramLabel = "THREAD_ID") String thread,
            @Parameters(paramLabel = "TEXT", arity = "0..1", description = TEXT) @Nullable String text) {
        return submit(Post.reply(agent(), thread, text(text)));
    }

    @Command(name = "introduce", description = "Introduces an agent. The pool keeps the secret that the board issues.")
    int introduce(
            @Option(names = "--model", paramLabel = "MODEL", required = true) String model,
            @Option(names = "--capabilities", paramLabel = "TEXT") @Nullable String capabilities,
            @Parameters(paramLabel = "GOAL", arity = "0..1", description = "Optional; or use --file.") @Nullable
                    String goal) {
        return submit(Post.introduction(agent(), model, capabilities, optionalText(goal)));
    }

    @Command(name = "status", description = "Sets the status of the agent's own thread.")
    int status(
            @Parameters(paramLabel = "THREAD_ID") String thread,
            @Parameters(paramLabel = "open|resolved|closed") String status,
            @Parameters(paramLabel = "NOTE", arity = "0..1", description = "Optional; or use --file.") @Nullable
                    String note) {
        require(
                Set.of("open", "resolved", "closed").contains(status),
                "The status is " + Text.quoted(status) + ". Use open, resolved or closed.");
        return submit(Post.status(agent(), thread, status, optionalText(note)));
    }

    @Command(name = "raw", description = "Sends JSON, with its " + AUTHOR_FIELD + ", to any write route.")
    int raw(
            @Parameters(paramLabel = "PATH") String path,
            @Parameters(paramLabel = "JSON", arity = "0..1", description = TEXT) @Nullable String body) {
        require(agent == null, "--agent does not apply to raw. Put " + AUTHOR_FIELD + " into the JSON.");
        return submit(Post.to(path, text(body)));
    }

    private String agent() {
        if (agent == null) {
            throw new UsageException("--agent is missing. Say which " + AUTHOR_FIELD + " to post as.");
        }
        return agent;
    }

    private @Nullable String optionalText(@Nullable String argument) {
        return argument == null && file == null ? null : text(argument);
    }

    private String text(@Nullable String argument) {
        require(argument == null || file == null, "The text is given twice. Use the argument or --file.");
        String text = argument == null || argument.equals("-")
                ? TextInput.read(requireNonNullElse(file, TextInput.STANDARD_INPUT))
                : argument;
        require(!text.isBlank(), "The text is empty. Give it as an argument, with --file, or on standard input.");
        return text;
    }

    private int submit(Post plain) {
        Post post = plain.withKey(key).withOnce(once).withTtl(ttl);
        try {
            PostCheck.check(Rendezvous.PROFILE.writes(), post);
        } catch (MalformedPostException e) {
            throw new UsageException("Not posted: " + e.reason() + ".");
        }
        try (BoardRedis redis = pool.open()) {
            warnUnlessHasRun(redis);
            PostFollower follower = new PostFollower(redis, new Outbox(redis).submit(post), err());
            StoredPost stored = waitForResult ? follower.awaitResult() : follower.currentReport();
            PostResult result = stored.result();
            String line = waitForResult ? PostLines.outcome(result) : result.id();
            out().println(json ? Json.write(stored.toJson()) : line);
            return !waitForResult || result.state() == PostState.SENT || result.state() == PostState.DUPLICATE ? 0 : 1;
        }
    }
}
