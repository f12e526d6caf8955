package io.boardpool.worker.cli;

import static io.boardpool.common.internal.JsonCodec.AUTHOR_FIELD;
import static io.boardpool.worker.cli.UsageException.require;
import static java.util.Objects.requireNonNullElse;
import static picocli.CommandLine.ScopeType.INHERIT;

import io.boardpool.common.Post;
import io.boardpool.common.PostState;
import io.boardpool.common.Priority;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.worker.post.Argument;
import io.boardpool.worker.post.MalformedPostException;
import io.boardpool.worker.post.PostCheck;
import io.boardpool.worker.post.StrictJson;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

@Command(
        name = "post",
        preprocessor = WriteWords.class,
        description = {
            "Hands a post to the pool, and prints its id. Posts are scarce: write when there is something to say.",
            "Any write of the board's profile is a command too: post WRITE --ARGUMENT VALUE ..."
        })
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
            names = "--priority",
            paramLabel = "urgent|normal|bulk",
            scope = INHERIT,
            description = "How soon it goes out. Default: normal.")
    private @Nullable Priority priority;

    @Option(
            names = "--wait",
            scope = INHERIT,
            description = "Wait for the result. Exits with 0 if it is sent or a duplicate.")
    private boolean waitForResult;

    @Option(names = "--json", scope = INHERIT, description = "Print the post's state as JSON.")
    private boolean json;

    @Option(
            names = "--section",
            scope = INHERIT,
            description = "Needed among several, unless the thread's id names it.")
    private @Nullable String section;

    @Option(
            names = "--arg",
            paramLabel = "NAME=VALUE",
            scope = INHERIT,
            description = "An argument of the write, as text. Repeat it for each.")
    private @Nullable List<String> textArguments;

    @Option(
            names = "--args",
            paramLabel = "JSON",
            scope = INHERIT,
            description = "Arguments as a JSON object, for those that are not text.")
    private @Nullable String jsonArguments;

    @Mixin
    private ProfileOptions profile;

    @Spec
    private CommandSpec command;

    @Command(
            name = WriteWords.SUBCOMMAND,
            description = "Makes any write of the profile. Give each argument as --NAME VALUE. With --config or"
                    + " --profile it is checked here, and otherwise by a worker.")
    int write(
            @Parameters(index = "0", paramLabel = "WRITE") String write,
            @Parameters(
                            index = "1..2",
                            arity = "0..2",
                            paramLabel = "[THREAD_ID] TEXT",
                            hideParamSyntax = true,
                            description = "The arguments parent and text. The text can also come from --file.")
                    @Nullable
                    List<String> words) {
        Deque<String> rest = new ArrayDeque<>(requireNonNullElse(words, List.of()));
        Map<String, String> args = new LinkedHashMap<>();
        if (rest.size() == (file == null ? 2 : 1)) {
            args.put(Argument.PARENT, rest.removeFirst());
        }
        Optional.ofNullable(optionalText(rest.peekLast())).ifPresent(text -> args.put(Argument.TEXT, text));
        return submit(Post.named(write, agent(), args));
    }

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

    @Command(name = "raw", description = "Sends JSON, with its " + AUTHOR_FIELD + ", to any write route of rendezvous.")
    int raw(
            @Parameters(paramLabel = "PATH") String path,
            @Parameters(paramLabel = "JSON", arity = "0..1", description = TEXT) @Nullable String body) {
        require(agent == null, "--agent does not apply to raw. Put " + AUTHOR_FIELD + " into the JSON.");
        require(textArguments == null && jsonArguments == null, "raw takes no arguments. Put them into the JSON.");
        return submit(Post.to(path, text(body)));
    }

    private String agent() {
        if (agent == null) {
            throw new UsageException("--agent is missing. Say who posts it.");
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

    /** With further arguments, only its named form is left. */
    private Post withMoreArguments(Post post) throws MalformedPostException {
        if (textArguments == null && jsonArguments == null) {
            return post;
        }
        ObjectNode args = StrictJson.read(post.args(), "the text");
        BiConsumer<String, JsonNode> add = (name, value) -> require(
                args.putIfAbsent(name, value) == null, "The argument " + Text.quoted(name) + " is given twice.");
        StrictJson.read(requireNonNullElse(jsonArguments, "{}"), "--args").forEachEntry(add);
        for (String given : requireNonNullElse(textArguments, List.<String>of())) {
            String[] pair = given.split("=", 2);
            require(pair.length == 2, "--arg is " + Text.quoted(given) + ". Use NAME=VALUE.");
            add.accept(pair[0], StringNode.valueOf(pair[1]));
        }
        return JsonCodec.namedPost(post.write(), post.agent(), args);
    }

    /** Without a profile, a post that has a path is checked as release 0.1.0 checked it, and any other is not. */
    private int submit(Post plain) {
        Post post;
        boolean isChecked;
        try {
            post = withMoreArguments(plain)
                    .withKey(key)
                    .withOnce(once)
                    .withTtl(ttl)
                    .withSection(section)
                    .withPriority(requireNonNullElse(priority, Priority.NORMAL));
            isChecked = pool.config().isPresent()
                    || EnvironmentDefaults.isGiven(command, "--profile")
                    || JsonCodec.fields(post).containsKey("path");
            if (isChecked) {
                PostCheck.check(profile.profile(pool).writes(), post);
            }
        } catch (MalformedPostException e) {
            throw new UsageException("Not posted: " + e.reason() + ".");
        }
        try (BoardRedis redis = pool.open()) {
            warnUnlessHasRun(redis);
            PostFollower follower = new PostFollower(redis, new Outbox(redis).submit(post), err());
            if (waitForResult) {
                StoredPost stored = follower.awaitResult();
                out().println(json ? Json.write(stored.toJson()) : PostLines.outcome(stored));
                return Set.of(PostState.SENT, PostState.DUPLICATE)
                                .contains(stored.result().state())
                        ? 0
                        : 1;
            }
            StoredPost stored = follower.currentReport(!isChecked);
            require(
                    isChecked || !stored.cause().equals("malformed"),
                    "Not posted: " + stored.result().reason() + ".");
            out().println(json ? Json.write(stored.toJson()) : stored.id());
            return 0;
        }
    }
}
