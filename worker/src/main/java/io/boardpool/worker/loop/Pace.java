package io.boardpool.worker.loop;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** A loop's sense of time: it can be woken, stopped, and asked how long ago it last got anywhere. */
public final class Pace {
    private final Semaphore wakeUps = new Semaphore(0);
    private final CountDownLatch stopped = new CountDownLatch(1);
    private volatile long progressedAtNanos = System.nanoTime();

    /** Waits within a step, and counts as progress. Returns false if the loop is stopping. */
    public boolean rest(Duration length) {
        progressed();
        try {
            return !stopped.await(length.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** Says that a long step is still getting somewhere. */
    public void progressed() {
        progressedAtNanos = System.nanoTime();
    }

    public Duration sinceProgress() {
        return Duration.ofNanos(System.nanoTime() - progressedAtNanos);
    }

    /** Starts the next step now, or as soon as the present one ends. */
    public void wake() {
        wakeUps.release();
    }

    void stop() {
        stopped.countDown();
        wake();
    }

    /** Waits between two steps. Returns false if the loop is stopping. */
    boolean awaitNextStep(Duration length) throws InterruptedException {
        progressed();
        if (stopped.getCount() > 0 && wakeUps.tryAcquire(length.toNanos(), TimeUnit.NANOSECONDS)) {
            wakeUps.drainPermits();
        }
        return stopped.getCount() > 0;
    }
}
