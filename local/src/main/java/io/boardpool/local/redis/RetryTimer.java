package io.boardpool.local.redis;

import io.boardpool.common.internal.Ticker;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Paces and bounds a loop that waits for a server. */
final class RetryTimer {
    private static final long PAUSE_NANOS = Duration.ofMillis(10).toNanos();

    private final Ticker.Deadline deadline;

    RetryTimer(Duration limit) {
        deadline = Ticker.SYSTEM.after(limit);
    }

    /** Sleeps for a moment. False if the time is up or the thread was interrupted. */
    boolean pause() {
        LockSupport.parkNanos(PAUSE_NANOS);
        return !Thread.currentThread().isInterrupted() && !deadline.hasPassed();
    }
}
