package io.boardpool.worker.cli;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.status.PoolStatus;
import io.boardpool.coordinator.status.StatusSummary;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "status", description = "Shows who leads, what holds the pool back, and how much budget is free.")
final class StatusCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Mixin
    private PoolOptions pool;

    @Option(names = "--json", description = "One JSON object, for programs.")
    private boolean json;

    @Override
    public void run() {
        PrintWriter out = spec.commandLine().getOut();
        try (BoardRedis redis = pool.open()) {
            PoolStatus status = KnownPool.status(redis);
            if (json) {
                out.println(Json.write(status));
            } else {
                StatusSummary.of(status).forEach((name, line) -> out.printf("%-12s %s%n", name, line));
            }
        }
    }
}
