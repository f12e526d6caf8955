package io.boardpool.worker.board;

import io.boardpool.common.internal.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Follows the board's clock by the {@code Date} of its answers on all routes, and so tells a copy that a cache has kept.
 * Times are on Redis's clock, except for dates. Safe to share between threads.
 */
public final class BoardClock {
    /** A {@code Date} drops its fraction, and servers renew it only once a second. */
    public static final long DATE_LAG_MS = 2000;

    /** Dates that are behind by the same amount for this long come from a clock that was set back, not from a cache. */
    private static final long CLOCK_STEP_MS = 60_000;

    private @Nullable Long offsetMs;
    private boolean inherited;

    /** The offset by the latest answers if they are behind, and since when they have agreed on it. */
    private long lowerOffsetMs;

    private long lowerSinceMs;

    /** The least that the board's clock is ahead of Redis's. Empty until an answer has had a date. */
    public synchronized Optional<Long> offsetMs() {
        return Optional.ofNullable(offsetMs);
    }

    /** Takes over the offset that an earlier leader stored. Only the first call counts. */
    public synchronized void inherit(long storedMs) {
        if (!inherited) {
            offsetMs = offsetMs == null ? storedMs : Math.max(offsetMs, storedMs);
            inherited = true;
        }
    }

    /** Learns from one answer, and returns its age. {@code ageHeader} is empty if it has none. */
    public synchronized CopyAge observe(Optional<Instant> date, String ageHeader, long sentMs, long receivedMs) {
        CopyAge stated = CopyAge.stated(ageHeader);
        if (date.isEmpty()) {
            return stated;
        }
        long dateMs = date.get().toEpochMilli();
        long offset = offsetFor(dateMs, stated.least().toMillis(), sentMs, receivedMs);
        // Not raised by the Age, because some caches put their own time into the Date.
        offsetMs = Math.max(offset, dateMs - receivedMs);
        long madeMs = dateMs - offset;
        if (madeMs + DATE_LAG_MS >= sentMs - stated.most().toMillis()) {
            return stated;
        }
        return new CopyAge(
                Durations.max(stated.least(), Duration.ofMillis(receivedMs - madeMs - DATE_LAG_MS)),
                Duration.ofMillis(sentMs - madeMs + DATE_LAG_MS));
    }

    /** The offset to judge an answer by: the known one, unless the board's clock turns out to have been set back. */
    private long offsetFor(long dateMs, long ageMs, long sentMs, long receivedMs) {
        long known = offsetMs == null ? dateMs - receivedMs : offsetMs;
        long shown = dateMs + ageMs - receivedMs;
        long tolerance = DATE_LAG_MS + receivedMs - sentMs;
        if (shown + DATE_LAG_MS >= known) {
            lowerSinceMs = 0;
        } else if (shown + tolerance >= known) {
            // A slow answer, such as a long poll's, may have been dated at its start, and so shows nothing.
            return known;
        } else if (lowerSinceMs == 0 || Math.abs(shown - lowerOffsetMs) > tolerance) {
            lowerOffsetMs = shown;
            lowerSinceMs = receivedMs;
        } else if (receivedMs - lowerSinceMs >= CLOCK_STEP_MS) {
            lowerSinceMs = 0;
            return dateMs - receivedMs;
        }
        return known;
    }
}
