package io.boardpool.worker.api;

import java.util.concurrent.atomic.AtomicLong;

/** Counts the bytes that are held in memory for callers. Those who take at the same moment can each go past the limit. */
final class BufferLimit {
    private final long limit;
    private final AtomicLong used = new AtomicLong();

    BufferLimit(long limit) {
        this.limit = limit;
    }

    boolean isFull() {
        return used.get() >= limit;
    }

    boolean isHalfFull() {
        return used.get() >= limit / 2;
    }

    /** What one caller holds. It is not for several threads at once. */
    final class Share {
        private long held;

        void add(long bytes) {
            held += bytes;
            used.addAndGet(bytes);
        }

        void release() {
            add(-held);
        }
    }
}
