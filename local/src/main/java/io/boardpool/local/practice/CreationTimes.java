package io.boardpool.local.practice;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Hands out {@code created_at} times and knows the newest one still on the board. Its owner guards it. */
final class CreationTimes {
    private final Instant openedAt = Instant.now().truncatedTo(ChronoUnit.MICROS);
    private final NavigableSet<Instant> inUse = new TreeSet<>();
    private final Supplier<Duration> clockOffset;
    private Instant last = openedAt;

    CreationTimes(Supplier<Duration> clockOffset) {
        this.clockOffset = clockOffset;
    }

    /** The wall clock, nudged so that no time is given twice. */
    Instant now() {
        Instant now = Instant.now().plus(clockOffset.get()).truncatedTo(ChronoUnit.MICROS);
        last = now.isAfter(last) ? now : last.plus(1, ChronoUnit.MICROS);
        return last;
    }

    Instant take() {
        Instant now = now();
        inUse.add(now);
        return now;
    }

    void release(Instant stamp) {
        inUse.remove(stamp);
    }

    Instant newest() {
        return inUse.isEmpty() ? openedAt : inUse.last();
    }
}
