package io.boardpool.worker.service;

import java.util.concurrent.atomic.AtomicLong;

/** Bounds the bytes that callers hold together. It counts what they declare, and allocates nothing. */
public final class MemoryLimit {
    private final long capacity;
    private final AtomicLong used = new AtomicLong();

    public MemoryLimit(long capacity) {
        this.capacity = capacity;
    }

    public static ApiException exhausted() {
        return ApiException.unavailable(
                "This worker has no memory to spare for this request just now. Try again shortly.");
    }

    public boolean isFull() {
        return used.get() >= capacity;
    }

    public boolean isHalfFull() {
        return used.get() >= capacity / 2;
    }

    /** What one caller holds, nothing at first. It is not for several threads at once. */
    public final class Share implements AutoCloseable {
        private long held;

        /** Counts the bytes even if they go past the limit. */
        public void add(long bytes) {
            held += bytes;
            used.addAndGet(bytes);
        }

        /** The most that {@link #tryResize} would grant now. */
        public long available() {
            return capacity - used.get() + held;
        }

        /** Makes this share that large in all, or leaves it as it is. What exceeds the whole limit gets the whole. */
        public boolean tryResize(long bytes) {
            long wanted = Math.min(bytes, capacity);
            synchronized (MemoryLimit.this) {
                if (wanted > available()) {
                    return false;
                }
                add(wanted - held);
                return true;
            }
        }

        public void resizeOrRefuse(long bytes) {
            if (!tryResize(bytes)) {
                throw exhausted();
            }
        }

        public void shrinkTo(long bytes) {
            add(Math.min(bytes - held, 0));
        }

        @Override
        public void close() {
            shrinkTo(0);
        }
    }
}
