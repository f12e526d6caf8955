package io.boardpool.worker.cli;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.PostState;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.outbox.PostReport;
import io.boardpool.coordinator.redis.BoardRedis;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "outbox", description = "Lists the posts that wait and those that gave up, with reasons.")
final class OutboxCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Mixin
    private PoolOptions pool;

    @Option(
            names = "--agent",
            paramLabel = "ID",
            scope = CommandLine.ScopeType.INHERIT,
            description = "All of this agent's posts, and no others.")
    private @Nullable String agent;

    @Option(names = "--json", description = "One JSON object a line, for pipes.")
    private boolean json;

    @Override
    public void run() {
        try (BoardRedis redis = pool.open()) {
            AtomicBoolean any = new AtomicBoolean();
            forEachChosen(new Outbox(redis), post -> {
                any.set(true);
                out().println(json ? Json.write(post.toJson()) : PostLines.listed(post));
            });
            if (any.get()) {
                KnownPool.warn(redis, spec);
                return;
            }
            KnownPool.require(redis);
            if (!json) {
                out().println("Nothing waits, and nothing needs a person.");
            }
        }
    }

    @Command(
            name = "retry",
            description = "Sends failed or unknown posts again. Look for an unknown one on the board first.")
    int retry(@Parameters(paramLabel = "POST_ID", arity = "0..*") @Nullable List<String> ids) {
        return forEach(ids, state -> state == PostState.FAILED || state == PostState.UNKNOWN, Outbox::retry);
    }

    @Command(name = "cancel", description = "Cancels waiting posts, and dismisses failed or unknown ones.")
    int cancel(@Parameters(paramLabel = "POST_ID", arity = "0..*") @Nullable List<String> ids) {
        return forEach(ids, state -> true, (outbox, id) -> outbox.cancel(id, "cancelled by an operator"));
    }

    private int forEach(
            @Nullable List<String> ids,
            Predicate<PostState> applies,
            BiFunction<Outbox, String, Outbox.Effect> action) {
        UsageException.require(
                (ids == null) != (agent == null), "Give either post ids or --agent. boardpool outbox lists both.");
        try (BoardRedis redis = pool.open()) {
            Outbox outbox = new Outbox(redis);
            KnownPool.warn(redis, spec);
            List<String> targets = ids != null ? ids : chosen(outbox, applies);
            if (targets.isEmpty()) {
                out().println("That agent has no such posts.");
            }
            boolean allDone = true;
            for (String id : targets) {
                Outbox.Effect effect = action.apply(outbox, id);
                String state = outbox.find(id)
                        .map(post -> post.result().state().word())
                        .orElse("gone");
                out().println(Text.printable(id, 40) + " "
                        + switch (effect) {
                            case DONE -> "is now " + state + ".";
                            case DEFERRED -> "may be on the board already. If it is not, it will be cancelled.";
                            case UNCHANGED -> "is " + state + ", and stays so.";
                            case MISSING -> "is not a post of this pool, or has aged out.";
                        });
                allDone &= effect == Outbox.Effect.DONE || effect == Outbox.Effect.DEFERRED;
            }
            return allDone ? 0 : 1;
        }
    }

    private List<String> chosen(Outbox outbox, Predicate<PostState> applies) {
        List<String> ids = new ArrayList<>();
        forEachChosen(outbox, post -> {
            if (applies.test(post.result().state())) {
                ids.add(post.result().id());
            }
        });
        return ids;
    }

    private void forEachChosen(Outbox outbox, Consumer<PostReport> action) {
        // An empty --agent, as an unset variable gives, must not choose everyone's posts.
        outbox.forEachOpen(requireNonNullElse(agent, ""), post -> {
            if (agent == null || agent.equals(post.result().agent())) {
                action.accept(post);
            }
        });
    }

    private PrintWriter out() {
        return spec.commandLine().getOut();
    }
}
