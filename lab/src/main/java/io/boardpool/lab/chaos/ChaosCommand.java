package io.boardpool.lab.chaos;

import io.boardpool.lab.chaos.check.CheckReport;
import io.boardpool.lab.chaos.check.Checker;
import io.boardpool.lab.chaos.check.History;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code ./boardpool chaos}. */
@Command(name = "chaos", description = "Breaks a local pool at random, and checks its promises.", sortOptions = false)
public final class ChaosCommand implements Callable<Integer> {
    // A practice board keeps the latest 100,000 requests, and the history needs them all.
    private static final int MOST_MINUTES = 120;

    @Option(names = "--seed", paramLabel = "N", description = "Chooses the faults. Default: 1.")
    private long seed = 1;

    @Option(
            names = "--redis",
            paramLabel = "KIND",
            description = "The Redis that the run starts: ${COMPLETION-CANDIDATES}. Default: forgetful.")
    private RedisKind redis = RedisKind.FORGETFUL;

    @Option(names = "--minutes", paramLabel = "M", description = "How long faults go on, such as 1.5. Default: 2.")
    private double minutes = 2;

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "Where the run makes its directory. Default: the temporary one.")
    private Path out = Path.of(System.getProperty("java.io.tmpdir"));

    @Option(names = "--check", paramLabel = "FILE", description = "Runs nothing, and checks this history.")
    private @Nullable Path recorded;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (!(minutes > 0 && minutes <= MOST_MINUTES)) {
            return refuse("--minutes is " + minutes + ". Use more than 0 and at most " + MOST_MINUTES + ".");
        }
        if (recorded != null && !Files.isRegularFile(recorded)) {
            return refuse("--check is '" + recorded + "', which is no file. Give a run's history.json.");
        }
        CheckReport report = Checker.check(History.read(recorded == null ? run() : recorded));
        System.out.println(report.text());
        return report.passed() ? 0 : 1;
    }

    private Path run() throws IOException, InterruptedException {
        Path directory = Files.createTempDirectory(Files.createDirectories(out), "boardpool-chaos-" + seed + "-");
        System.err.println("The history and the workers' logs go to " + directory);
        return ChaosRun.record(
                seed, redis, Duration.ofMillis(Math.round(minutes * 60_000)), directory.toAbsolutePath());
    }

    private static int refuse(String why) {
        System.err.println(why);
        return CommandLine.ExitCode.USAGE;
    }
}
