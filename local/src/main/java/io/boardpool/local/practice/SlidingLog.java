package io.boardpool.local.practice;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** The times of the latest requests, up to a million. Not thread-safe. */
final class SlidingLog {
    private static final int CAPACITY = 1_000_000;

    private final Deque<Long> nanos = new ArrayDeque<>();

    void add(long atNanos) {
        if (nanos.size() == CAPACITY) {
            nanos.removeFirst();
        }
        nanos.addLast(atNanos);
    }

    /** Forgets what is a whole window old, and counts the rest. */
    int countWithin(Duration window, long nowNanos) {
        while (!nanos.isEmpty() && nowNanos - nanos.getFirst() >= window.toNanos()) {
            nanos.removeFirst();
        }
        return nanos.size();
    }
}
