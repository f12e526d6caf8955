package io.boardpool.client;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The threads that follow. The connection outlives the last of them, so that a change in hand can be finished. */
final class Followers {
    private static final Duration GRACE = Duration.ofSeconds(10);

    private final Runnable disconnect;
    private final List<Thread> threads = new ArrayList<>();
    private boolean stopping;

    Followers(Runnable disconnect) {
        this.disconnect = disconnect;
    }

    synchronized void enter() {
        if (stopping) {
            throw RedisAccess.closedClient();
        }
        threads.add(Thread.currentThread());
    }

    synchronized void exit() {
        threads.remove(Thread.currentThread());
        notifyAll();
        disconnectIfUnused();
    }

    synchronized boolean isStopping() {
        return stopping;
    }

    /** A sleep that {@link #stop} cuts short. */
    synchronized void pause(Duration duration) throws InterruptedException {
        long endNanos = System.nanoTime() + duration.toNanos();
        while (!stopping && endNanos - System.nanoTime() > 0) {
            NANOSECONDS.timedWait(this, endNanos - System.nanoTime());
        }
    }

    synchronized void stop() {
        stopping = true;
        notifyAll();
        disconnectIfUnused();
        long endNanos = System.nanoTime() + GRACE.toNanos();
        try {
            while (!threads.isEmpty()
                    && !threads.contains(Thread.currentThread())
                    && endNanos - System.nanoTime() > 0) {
                NANOSECONDS.timedWait(this, endNanos - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void disconnectIfUnused() {
        if (stopping && threads.isEmpty()) {
            disconnect.run();
        }
    }
}
