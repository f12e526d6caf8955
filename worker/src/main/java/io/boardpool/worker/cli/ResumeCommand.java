package io.boardpool.worker.cli;

import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.status.Pause;
import io.boardpool.coordinator.status.StatusSummary;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "resume", description = "Ends a pause, and shows any other hold that remains.")
final class ResumeCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Mixin
    private PoolOptions pool;

    @Override
    public void run() {
        try (BoardRedis redis = pool.open()) {
            new Pause(redis).end();
            showHolds(redis, spec);
        }
    }

    static void showHolds(BoardRedis redis, CommandSpec spec) {
        spec.commandLine()
                .getOut()
                .println("holds: " + StatusSummary.of(KnownPool.status(redis)).get("holds"));
    }
}
