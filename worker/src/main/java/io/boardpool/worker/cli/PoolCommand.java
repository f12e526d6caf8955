package io.boardpool.worker.cli;

import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.redis.BoardNames;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.RedisRefusedException;
import io.boardpool.coordinator.status.Inspector;
import io.boardpool.coordinator.status.Operator;
import io.boardpool.coordinator.status.PoolStatus;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/**
 * A command that acts on a pool through its Redis, without joining it. Each such command checks that the pool has run,
 * or a mistyped name would look like a pool that is empty or has stopped.
 */
abstract class PoolCommand {
    private static final int MOST_NAMES = 20;

    @Spec
    private CommandSpec spec;

    @Mixin
    PoolOptions pool;

    final PrintWriter out() {
        return spec.commandLine().getOut();
    }

    final PrintWriter err() {
        return spec.commandLine().getErr();
    }

    final void warn(String line) {
        err().println("boardpool: " + line);
    }

    /** For a command that is also of use before a pool's first start, such as queueing a post for it. */
    final void warnUnlessHasRun(BoardRedis redis) {
        if (!BoardNames.hasRun(redis)) {
            warn(neverRan(redis));
        }
    }

    /** For a command that has nothing to do unless the pool has run. */
    static void requireHasRun(BoardRedis redis) {
        if (!BoardNames.hasRun(redis)) {
            throw new UsageException(neverRan(redis));
        }
    }

    /** Whoever runs this command, as the audit stream names them. */
    static Operator operator(BoardRedis redis) {
        return new Operator(redis, "cli " + System.getProperty("user.name"));
    }

    static PoolStatus requireStatus(BoardRedis redis) {
        return new Inspector(redis).status().orElseThrow(() -> new UsageException(neverRan(redis)));
    }

    private static String neverRan(BoardRedis redis) {
        return "No pool named '" + redis.name() + "' has ever run on the Redis at " + redis.address()
                + ". Start one with boardpool run, or check --name and --redis. " + otherPools(redis);
    }

    private static String otherPools(BoardRedis redis) {
        List<String> names;
        try {
            names = BoardNames.names(redis);
        } catch (RedisRefusedException refused) {
            return "The pools that have run there cannot be listed: " + refused.detail() + ".";
        }
        if (names.isEmpty()) {
            return "No other pool has run there.";
        }
        String shown = String.join(", ", names.subList(0, Math.min(names.size(), MOST_NAMES)));
        String rest = names.size() > MOST_NAMES ? " and " + (names.size() - MOST_NAMES) + " more" : "";
        return "These have run there: " + Text.printable(shown, 300) + rest + ". See boardpool status --all.";
    }
}
