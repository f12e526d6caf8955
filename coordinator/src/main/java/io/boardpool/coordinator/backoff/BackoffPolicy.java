package io.boardpool.coordinator.backoff;

import io.github.resilience4j.core.IntervalFunction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** How long to wait after failures in a row: {@code base × 2^n} up to the cap, plus 0 to 20 %. */
public record BackoffPolicy(Duration base, Duration cap, int maxAttempts) {

    /** The wait after the given number of failures, counted from 1. */
    public Duration after(long failures) {
        return jittered(withoutJitter((int) Math.max(1, Math.min(failures, 64))));
    }

    /** Adds 0 to 20 %. Resilience4j's own jitter is symmetric, and so could shorten a wait. */
    public static Duration jittered(Duration wait) {
        return wait.plusMillis(
                (long) (wait.toMillis() * ThreadLocalRandom.current().nextDouble(0.2)));
    }

    /** The waits after 1, 2, ... failures, up to the first that reaches the cap. */
    List<Duration> delays() {
        List<Duration> delays = new ArrayList<>();
        do {
            delays.add(after(delays.size() + 1L));
        } while (withoutJitter(delays.size()).toMillis() < cap.toMillis());
        return delays;
    }

    private Duration withoutJitter(int failures) {
        return Duration.ofMillis(
                IntervalFunction.ofExponentialBackoff(base, 2, cap).apply(failures));
    }
}
