package io.boardpool.worker.cli;

import static io.boardpool.worker.cli.UsageException.require;

import io.boardpool.coordinator.redis.BoardRedis;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "pause", description = "Stops all requests to the board. Posts wait, and those in flight finish.")
final class PauseCommand extends PoolCommand implements Runnable {
    @Parameters(paramLabel = "REASON", arity = "0..*", description = "Shown in the status.")
    private @Nullable List<String> reason;

    @Option(names = "--for", paramLabel = "TIME", description = "Resume after this long. Default: only on resume.")
    private @Nullable Duration length;

    @Override
    public void run() {
        require(length == null || !length.isZero(), "--for is zero. Try 10m, or leave it out.");
        try (BoardRedis redis = pool.open()) {
            requireHasRun(redis);
            operator(redis).pause(reason == null ? "by an operator" : String.join(" ", reason), length);
            out().println(ResumeCommand.holdsLine(redis));
        }
    }
}
