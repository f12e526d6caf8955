package io.boardpool.worker.cli;

import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.redis.BoardNames;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.RedisRefusedException;
import io.boardpool.coordinator.status.Inspector;
import io.boardpool.coordinator.status.PoolStatus;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;

/** Keeps a mistyped name from looking like a pool that is empty, or has stopped. */
final class KnownPool {
    private static final int MOST_NAMES = 20;

    private KnownPool() {}

    /** For a command that has nothing to do unless the pool has run. */
    static void require(BoardRedis redis) {
        if (!BoardNames.hasRun(redis)) {
            throw new UsageException(neverRan(redis));
        }
    }

    /** For a command that is also of use before a pool's first start, such as queueing a post for it. */
    static void warn(BoardRedis redis, CommandSpec command) {
        if (!BoardNames.hasRun(redis)) {
            command.commandLine().getErr().println("boardpool: " + neverRan(redis));
        }
    }

    /** The pool's status, or an error if it has never run. */
    static PoolStatus status(BoardRedis redis) {
        return new Inspector(redis).status().orElseThrow(() -> new UsageException(neverRan(redis)));
    }

    private static String neverRan(BoardRedis redis) {
        return "No pool named '" + redis.name() + "' has ever run on the Redis at " + redis.address()
                + ". Start one with boardpool run, or check --name and --redis. " + others(redis);
    }

    private static String others(BoardRedis redis) {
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
        return "These have run there: " + Text.printable(shown, 300) + rest + ".";
    }
}
