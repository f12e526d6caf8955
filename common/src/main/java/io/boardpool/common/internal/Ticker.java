package io.boardpool.common.internal;

import java.time.Duration;

/** The monotonic clock of this process, for local deadlines. Shared state is timed by Redis's clock instead. */
public interface Ticker {
    Ticker SYSTEM = System::nanoTime;

    long nanos();

    /** How far this ticker has been moved ahead of real time. Scripts add it to Redis's clock, so both move together. */
    default Duration offset() {
        return Duration.ZERO;
    }

    default Duration since(long startNanos) {
        return Duration.ofNanos(nanos() - startNanos);
    }

    default Deadline after(Duration length) {
        return new Deadline(this, nanos(), length);
    }

    /** A moment on a ticker. */
    record Deadline(Ticker ticker, long startNanos, Duration length) {
        /** Zero once it has passed. */
        public Duration remaining() {
            return Durations.max(length.minus(ticker.since(startNanos)), Duration.ZERO);
        }

        public boolean hasPassed() {
            return remaining().isZero();
        }
    }
}
