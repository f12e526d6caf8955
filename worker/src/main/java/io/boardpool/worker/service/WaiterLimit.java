package io.boardpool.worker.service;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Ticker;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Bounds how many callers wait at once, each on a thread, and sends them all away when the worker stops. */
public final class WaiterLimit {
    public static final int MAX_WAITERS = 200;

    private final Bulkhead seats = Bulkhead.of(
            "callers",
            BulkheadConfig.custom()
                    .maxConcurrentCalls(MAX_WAITERS)
                    .maxWaitDuration(Duration.ZERO)
                    .build());
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Ticker ticker;

    public WaiterLimit(Ticker ticker) {
        this.ticker = ticker;
    }

    /** One caller's bounded wait. */
    public final class Wait implements AutoCloseable {
        private final Caller caller;
        private final long endNanos;

        private Wait(Caller caller, Duration most) {
            this.caller = caller;
            this.endNanos = ticker.nanos() + most.toNanos();
        }

        /** The time left; zero once it is up, the caller has gone or the worker is stopping. */
        public Duration remaining() {
            return isClosed() || caller.hungUp().getAsBoolean()
                    ? Duration.ZERO
                    : Duration.ofNanos(Math.max(0, endNanos - ticker.nanos()));
        }

        /** Sleeps for at most that long. Returns false if the wait is over. */
        public boolean rest(Duration length) {
            try {
                return !closed.await(Durations.min(length, remaining()).toNanos(), TimeUnit.NANOSECONDS)
                        && !remaining().isZero();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return false;
            }
        }

        @Override
        public void close() {
            seats.onComplete();
        }
    }

    public Wait enter(Caller caller, Duration most) {
        if (isClosed()) {
            throw ApiException.unavailable("This worker is stopping. Try again; another one will answer.");
        }
        if (!seats.tryAcquirePermission()) {
            throw ApiException.unavailable(
                    "This worker already has " + MAX_WAITERS + " callers waiting. Try again shortly.");
        }
        return new Wait(caller, most);
    }

    boolean isFull() {
        return seats.getMetrics().getAvailableConcurrentCalls() == 0;
    }

    public boolean isClosed() {
        return closed.getCount() == 0;
    }

    public void close() {
        closed.countDown();
    }
}
