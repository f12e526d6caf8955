package io.boardpool.worker.cli;

import io.boardpool.coordinator.redis.Redis;
import io.boardpool.coordinator.status.Pause;
import io.boardpool.coordinator.status.Summary;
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
        try (Redis redis = pool.open()) {
            new Pause(redis).end();
            showHolds(redis, spec);
        }
    }

    static void showHolds(Redis redis, CommandSpec spec) {
        spec.commandLine()
                .getOut()
                .println("holds: " + Summary.of(KnownPool.status(redis)).get("holds"));
    }
}
