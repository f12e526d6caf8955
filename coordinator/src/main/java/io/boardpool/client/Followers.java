package io.boardpool.client;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.boardpool.common.internal.Ticker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The threads inside {@link BoardPool#follow}. The connection closes after the last of them, so that each can finish its change. */
final class Followers {
    private static final Duration GRACE = Duration.ofSeconds(10);

    private final Runnable disconnect;
    private final Ticker ticker;
    private final List<Thread> threads = new ArrayList<>();
    private boolean stopping;

    Followers(Runnable disconnect, Ticker ticker) {
        this.disconnect = disconnect;
        this.ticker = ticker;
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
        waitUntil(() -> stopping, duration);
    }

    synchronized void stop() {
        stopping = true;
        notifyAll();
        disconnectIfUnused();
        try {
            waitUntil(() -> threads.isEmpty() || threads.contains(Thread.currentThread()), GRACE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void waitUntil(BooleanSupplier done, Duration timeout) throws InterruptedException {
        Ticker.Deadline deadline = ticker.after(timeout);
        while (!done.getAsBoolean() && !deadline.hasPassed()) {
            NANOSECONDS.timedWait(this, deadline.remaining().toNanos());
        }
    }

    private void disconnectIfUnused() {
        if (stopping && threads.isEmpty()) {
            disconnect.run();
        }
    }
}
