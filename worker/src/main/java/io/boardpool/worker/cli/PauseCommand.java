package io.boardpool.worker.cli;

import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.status.Pause;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "pause", description = "Stops all requests to the board. Posts wait, and those in flight finish.")
final class PauseCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Mixin
    private PoolOptions pool;

    @Parameters(paramLabel = "REASON", arity = "0..*", description = "Shown in the status.")
    private @Nullable List<String> reason;

    @Option(names = "--for", paramLabel = "TIME", description = "Resume after this long. Default: only on resume.")
    private @Nullable Duration length;

    @Override
    public void run() {
        UsageException.require(length == null || !length.isZero(), "--for is zero. Try 10m, or leave it out.");
        try (BoardRedis redis = pool.open()) {
            KnownPool.require(redis);
            new Pause(redis).begin(reason == null ? "by an operator" : String.join(" ", reason), length);
            ResumeCommand.showHolds(redis, spec);
        }
    }
}
