package io.boardpool.worker.poll;

import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.backoff.BackoffPolicy;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/**
 * When to probe and to read. The scheduled read comes at a random time between {@code readMin} and {@code readMax}.
 *
 * @param countersSuffice for how long after a scan the board's counters may stand in for a scheduled one
 */
public record PollSettings(
        ProbeMode probe,
        Duration probeInterval,
        Duration readGap,
        Duration readMin,
        Duration readMax,
        Duration countersSuffice,
        BackoffPolicy backoff) {

    /** The least time between two reads. */
    public Duration gap(Duration crawlDelay) {
        return Durations.max(readGap, crawlDelay);
    }

    Duration nextScheduledRead() {
        return Duration.ofMillis(ThreadLocalRandom.current().nextLong(readMin.toMillis(), readMax.toMillis() + 1));
    }

    /** The wait after so many failures in a row. Once the poller counts as failing, it is the cap. */
    Duration retryAfter(long failures) {
        return failures >= backoff.maxAttempts() ? BackoffPolicy.jittered(backoff.cap()) : backoff.after(failures);
    }
}
