package io.boardpool.common.internal;

import java.time.Duration;

/** At most {@code count} requests in any {@code window}. */
public record Limit(int count, Duration window) {
    public Limit {
        if (count < 1 || window.toMillis() < 1) {
            throw new IllegalArgumentException("A limit needs a positive count and window.");
        }
    }

    @Override
    public String toString() {
        return count + " per " + Durations.format(window);
    }
}
