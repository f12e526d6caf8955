package io.boardpool.worker.service;

import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * Lets a few callers at a time read from Redis and build an answer, in the order they came. That bounds the memory of
 * half-built answers, and how many commands are ahead of the worker's own on its connection to Redis.
 */
public final class ReadQueue {
    private final Bulkhead turns = Bulkhead.of(
            "reads",
            BulkheadConfig.custom()
                    .maxConcurrentCalls(4)
                    .maxWaitDuration(Duration.ofSeconds(5))
                    .build());

    /** The work must be short, and must not wait for a caller or for a change. */
    public <T> T inTurn(Supplier<T> work) {
        if (!turns.tryAcquirePermission()) {
            throw ApiException.unavailable("This worker is busy with other callers' reads. Try again shortly.");
        }
        try {
            return work.get();
        } finally {
            turns.onComplete();
        }
    }
}
