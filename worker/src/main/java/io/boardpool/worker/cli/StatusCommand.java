package io.boardpool.worker.cli;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.status.PoolStatus;
import io.boardpool.coordinator.status.StatusSummary;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Shows who leads, what holds the pool back, and how much budget is free.")
final class StatusCommand extends PoolCommand implements Runnable {
    @Option(names = "--json", description = "One JSON object, for programs.")
    private boolean json;

    @Override
    public void run() {

        try (BoardRedis redis = pool.open()) {
            PoolStatus status = requireStatus(redis);
            if (json) {
                out().println(Json.write(status));
            } else {
                StatusSummary.of(status).forEach((name, line) -> out().printf("%-12s %s%n", name, line));
            }
        }
    }
}
