package io.boardpool.worker.proxy;

import io.boardpool.worker.service.ApiException;

/** Bounds the bytes that the requests in progress hold together. It counts what they declare, and allocates nothing. */
final class MemoryLimit {
    private final long capacity;
    private long used;

    MemoryLimit(long capacity) {
        this.capacity = capacity;
    }

    static ApiException full() {
        return ApiException.unavailable(
                "This worker has no memory to spare for this request just now. Try again shortly.");
    }

    /** One request's part, empty at first. */
    Share open() {
        return new Share();
    }

    final class Share implements AutoCloseable {
        private long held;

        /** The most that {@link #tryHold} would grant now. */
        long available() {
            synchronized (MemoryLimit.this) {
                return capacity - used + held;
            }
        }

        /** Makes this share that large in all, or leaves it as it is. What exceeds the whole limit gets the whole. */
        boolean tryHold(long bytes) {
            long wanted = Math.min(bytes, capacity);
            synchronized (MemoryLimit.this) {
                if (wanted > available()) {
                    return false;
                }
                used += wanted - held;
                held = wanted;
                return true;
            }
        }

        void holdOrRefuse(long bytes) {
            if (!tryHold(bytes)) {
                throw full();
            }
        }

        void shrinkTo(long bytes) {
            tryHold(Math.min(bytes, held));
        }

        @Override
        public void close() {
            shrinkTo(0);
        }
    }
}
