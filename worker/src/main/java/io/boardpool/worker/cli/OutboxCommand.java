package io.boardpool.worker.cli;

import static io.boardpool.worker.cli.UsageException.require;
import static java.util.Objects.requireNonNullElse;
import static picocli.CommandLine.ScopeType.INHERIT;

import io.boardpool.common.PostState;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.status.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "outbox", description = "Lists the posts that wait and those that gave up, with reasons.")
final class OutboxCommand extends PoolCommand implements Runnable {
    private static final Set<PostState> GIVEN_UP = Set.of(PostState.FAILED, PostState.UNKNOWN);

    @Option(
            names = "--agent",
            paramLabel = "ID",
            scope = INHERIT,
            description = "All of this agent's posts, and no others.")
    private @Nullable String agent;

    @Option(names = "--review", scope = INHERIT, description = "Only the posts that wait for a person's approval.")
    private boolean onlyInReview;

    @Option(names = "--json", description = "One JSON object a line, for pipes.")
    private boolean json;

    @Override
    public void run() {
        try (BoardRedis redis = pool.open()) {
            AtomicBoolean any = new AtomicBoolean();
            forEachOpenPost(new Outbox(redis), post -> {
                any.set(true);
                out().println(json ? Json.write(post.toJson()) : PostLines.listed(post));
            });
            if (any.get()) {
                warnUnlessHasRun(redis);
                return;
            }
            requireHasRun(redis);
            if (!json) {
                out().println(
                                onlyInReview
                                        ? "Nothing waits for review."
                                        : "Nothing waits, and nothing needs a person.");
            }
        }
    }

    @Command(
            name = "show",
            description = "Shows a whole post, below the thread that it answers.",
            footer = "%nA character that would not be seen stands as its number, such as <U+202E>.")
    int show(@Parameters(paramLabel = "POST_ID") String id) {
        require(agent == null && !onlyInReview, "show takes one post id, and neither --agent nor --review.");
        try (BoardRedis redis = pool.open()) {
            Optional<StoredPost> post = new Outbox(redis).findWhole(id);
            if (post.isEmpty()) {
                requireHasRun(redis);
                warn(Text.printable(id, 40) + " " + describe(Outbox.Effect.MISSING, post));
                return 1;
            }
            PostDetails.lines(post.get(), new Feed(redis)).forEach(out()::println);
            return 0;
        }
    }

    @Command(name = "approve", description = "Lets posts that wait for review go out. Read each first, with show.")
    int approve(@Parameters(paramLabel = "POST_ID", arity = "0..*") @Nullable List<String> ids) {
        return applyToEach(ids, StoredPost::awaitsReview, Operator::approve);
    }

    @Command(
            name = "retry",
            description = "Sends failed or unknown posts again. Look for an unknown one on the board first.")
    int retry(@Parameters(paramLabel = "POST_ID", arity = "0..*") @Nullable List<String> ids) {
        return applyToEach(ids, post -> GIVEN_UP.contains(post.result().state()), Operator::retry);
    }

    @Command(name = "cancel", description = "Cancels waiting posts, and dismisses failed or unknown ones.")
    int cancel(@Parameters(paramLabel = "POST_ID", arity = "0..*") @Nullable List<String> ids) {
        return applyToEach(ids, post -> true, (operator, id) -> operator.cancel(id, "cancelled by an operator"));
    }

    private int applyToEach(
            @Nullable List<String> ids,
            Predicate<StoredPost> applies,
            BiFunction<Operator, String, Outbox.Effect> action) {
        require((ids == null) != (agent == null), "Give either post ids or --agent. boardpool outbox lists both.");
        require(ids == null || !onlyInReview, "--review goes with --agent, and not with post ids.");
        try (BoardRedis redis = pool.open()) {
            Outbox outbox = new Outbox(redis);
            warnUnlessHasRun(redis);
            List<String> targets = ids != null ? ids : openPostIds(outbox, applies);
            if (targets.isEmpty()) {
                out().println("That agent has no such posts.");
            }
            boolean allDone = true;
            for (String id : targets) {
                Outbox.Effect effect = action.apply(operator(redis), id);
                out().println(Text.printable(id, 40) + " " + describe(effect, outbox.find(id)));
                allDone &= effect == Outbox.Effect.DONE || effect == Outbox.Effect.DEFERRED;
            }
            return allDone ? 0 : 1;
        }
    }

    private static String describe(Outbox.Effect effect, Optional<StoredPost> after) {
        String state = after.map(OutboxCommand::stateOf).orElse("gone");
        return switch (effect) {
            case DONE -> "is now " + state + ".";
            case DEFERRED -> "may be on the board already. If it is not, it will be cancelled.";
            case UNCHANGED -> "is " + state + ", and stays so.";
            case MISSING -> "is not a post of this pool, or has aged out.";
        };
    }

    private static String stateOf(StoredPost post) {
        String state = post.result().state().word();
        if (post.result().state().isResult() || post.review().isEmpty()) {
            return state;
        }
        return post.awaitsReview() ? "waiting for review" : "approved and " + state;
    }

    private List<String> openPostIds(Outbox outbox, Predicate<StoredPost> applies) {
        List<String> ids = new ArrayList<>();
        forEachOpenPost(outbox, post -> {
            if (applies.test(post)) {
                ids.add(post.result().id());
            }
        });
        return ids;
    }

    private void forEachOpenPost(Outbox outbox, Consumer<StoredPost> action) {
        // An empty --agent, as an unset variable gives, must not select everyone's posts.
        outbox.forEachOpen(requireNonNullElse(agent, ""), post -> {
            if ((agent == null || agent.equals(post.agent())) && (!onlyInReview || post.awaitsReview())) {
                action.accept(post);
            }
        });
    }
}
