package io.boardpool.local.redis;

import java.time.Duration;

/** Bounds a loop that waits for a server, on the local monotonic clock. */
final class Deadline {
    private static final long PAUSE_MILLIS = 10;

    private final long endNanos;

    Deadline(Duration limit) {
        endNanos = System.nanoTime() + limit.toNanos();
    }

    /** Sleeps for a moment. False if the time is up or the thread was interrupted. */
    boolean pause() {
        try {
            Thread.sleep(PAUSE_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
        return endNanos - System.nanoTime() > 0;
    }
}
