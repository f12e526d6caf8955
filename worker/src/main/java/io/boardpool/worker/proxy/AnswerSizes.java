package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Ticker;
import io.boardpool.worker.service.MemoryLimit;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;

/**
 * Decides how large a body a request to the board may bring. Its size is known only once the permit is spent, so a request
 * gets a part of the memory that is free, and more if one of its kind has lately overflowed that.
 */
final class AnswerSizes {
    static final int LARGEST = 20 << 20;

    /** A body is read in pieces that are then joined, so for a moment it exists twice. */
    private static final int COPIES = 2;

    private static final int LEAST_AFTER_OVERFLOW = 2 << 20;
    private static final Duration REMEMBER = Duration.ofMinutes(1);

    /** The least that a request must have, and the fraction of the free memory that it takes if that is more. */
    enum Need {
        READ(128 << 10, 0.25),
        /** It holds its memory for a long time, and its answers are small. */
        LONG_POLL(128 << 10, 0),
        /** It cannot be repeated with more. */
        CALL(1 << 20, 0.25);

        private final int least;
        private final double fraction;

        Need(int least, double fraction) {
            this.least = least;
            this.fraction = fraction;
        }
    }

    private final Ticker ticker;

    /** The largest limit that each kind of request has overflowed. Each entry cost a permit, which bounds their number. */
    private final Map<String, Integer> overflows = new HashMap<>();

    private long firstOverflowNanos;

    AnswerSizes(Ticker ticker) {
        this.ticker = ticker;
    }

    /** Reserves memory for the answer, and returns the largest body that fits. Empty if there is too little now. */
    OptionalInt tryReserve(String kind, Need need, MemoryLimit.Share memory) {
        int tooSmall = overflowOf(kind);
        long free = memory.available() / COPIES;
        long wanted = tooSmall == 0
                ? Math.max(need.least, (long) (free * need.fraction))
                : Math.max(Math.max(2L * tooSmall, LEAST_AFTER_OVERFLOW), free - LEAST_AFTER_OVERFLOW / 2);
        int largest = (int) Math.min(wanted, LARGEST);
        return memory.tryResize((long) COPIES * largest) ? OptionalInt.of(largest) : OptionalInt.empty();
    }

    synchronized void overflowed(String kind, int largest) {
        if (overflows.isEmpty()) {
            firstOverflowNanos = ticker.nanos();
        }
        overflows.merge(kind, largest, Math::max);
    }

    boolean isTooLarge(String kind) {
        return overflowOf(kind) >= LARGEST;
    }

    private synchronized int overflowOf(String kind) {
        if (ticker.since(firstOverflowNanos).compareTo(REMEMBER) > 0) {
            overflows.clear();
        }
        return overflows.getOrDefault(kind, 0);
    }
}
