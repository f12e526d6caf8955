package io.boardpool.worker.service;

import io.boardpool.common.internal.Durations;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Bounds how many callers wait at once, each on a thread, and sends them all away when the worker stops. */
public final class WaitingRoom {
    public static final int SEATS = 200;

    private final Bulkhead seats = Bulkhead.of(
            "callers",
            BulkheadConfig.custom()
                    .maxConcurrentCalls(SEATS)
                    .maxWaitDuration(Duration.ZERO)
                    .build());
    private final CountDownLatch closed = new CountDownLatch(1);

    /** One caller's bounded wait. */
    public final class Seat implements AutoCloseable {
        private final Caller caller;
        private final long endNanos;

        private Seat(Caller caller, Duration most) {
            this.caller = caller;
            this.endNanos = System.nanoTime() + most.toNanos();
        }

        /** The time left; zero once it is up, the caller has gone or the worker is stopping. */
        public Duration remaining() {
            return isClosed() || caller.hungUp().getAsBoolean()
                    ? Duration.ZERO
                    : Duration.ofNanos(Math.max(0, endNanos - System.nanoTime()));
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

    public Seat enter(Caller caller, Duration most) {
        if (isClosed()) {
            throw Refusal.unavailable("This worker is stopping. Try again; another one will answer.");
        }
        if (!seats.tryAcquirePermission()) {
            throw Refusal.unavailable("This worker already has " + SEATS + " callers waiting. Try again shortly.");
        }
        return new Seat(caller, most);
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
