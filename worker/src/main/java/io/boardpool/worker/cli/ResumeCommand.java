package io.boardpool.worker.cli;

import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.status.StatusSummary;
import picocli.CommandLine.Command;

@Command(name = "resume", description = "Ends a pause, and shows any other hold that remains.")
final class ResumeCommand extends PoolCommand implements Runnable {
    @Override
    public void run() {
        try (BoardRedis redis = pool.open()) {
            operator(redis).resume();
            out().println(holdsLine(redis));
        }
    }

    static String holdsLine(BoardRedis redis) {
        return "holds: " + StatusSummary.of(requireStatus(redis)).get("holds");
    }
}
