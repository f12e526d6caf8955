package io.boardpool.worker.cli;

import static io.boardpool.worker.cli.UsageException.atLeast;
import static io.boardpool.worker.cli.UsageException.require;

import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.backoff.BackoffPolicy;
import io.boardpool.worker.poll.PollSettings;
import io.boardpool.worker.poll.ProbeMode;
import java.time.Duration;
import java.util.function.Predicate;
import picocli.CommandLine.Option;

/** The flags that say when to ask the board, and when to ask again after a failure. */
final class PollOptions {
    @Option(
            names = "--probe",
            paramLabel = "KIND",
            defaultValue = "auto",
            description = "auto, events, metrics, health or off. Default: auto.")
    private ProbeMode probe;

    @Option(
            names = "--probe-interval",
            paramLabel = "TIME",
            defaultValue = "30s",
            description = "Between probes, plus up to a fifth. Default: 30s.")
    private Duration probeInterval;

    @Option(
            names = "--read-gap",
            paramLabel = "TIME",
            defaultValue = "10s",
            description = "The least time between reads. Default: 10s.")
    private Duration readGap;

    @Option(
            names = "--read-interval",
            paramLabel = "RANGE",
            defaultValue = "5m-15m",
            description =
                    "When to read whatever the probe says. Default: 5m-15m, or up to 30m while the board's counters match the items.")
    private Values.Interval readInterval;

    @Option(
            names = "--backoff-base",
            paramLabel = "TIME",
            defaultValue = "1s",
            description = "The wait after a first failure. Default: 1s.")
    private Duration backoffBase;

    @Option(
            names = "--backoff-cap",
            paramLabel = "TIME",
            defaultValue = "15m",
            description = "The longest wait, unless the board asks for more. Default: 15m.")
    private Duration backoffCap;

    @Option(
            names = "--max-attempts",
            paramLabel = "N",
            defaultValue = "8",
            description = "Before a post gives up, or polling reports itself as failing. Default: 8.")
    private int maxAttempts;

    /** An operator who has set {@code --read-interval} gets a scan in each. */
    PollSettings settings(Predicate<String> isSet) {
        atLeast("--max-attempts", maxAttempts, 1);
        atLeast("--probe-interval", probeInterval, Duration.ofMillis(1));
        atLeast("--backoff-base", backoffBase, Duration.ofMillis(1));
        require(
                backoffBase.compareTo(backoffCap) <= 0,
                "--backoff-cap is " + Durations.format(backoffCap) + ", which is below --backoff-base. Use at least "
                        + Durations.format(backoffBase) + ".");
        return new PollSettings(
                probe,
                probeInterval,
                readGap,
                readInterval.least(),
                readInterval.most(),
                isSet.test("--read-interval")
                        ? Duration.ZERO
                        : readInterval.most().multipliedBy(2),
                new BackoffPolicy(backoffBase, backoffCap, maxAttempts));
    }
}
