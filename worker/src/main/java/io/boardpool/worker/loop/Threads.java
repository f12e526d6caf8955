package io.boardpool.worker.loop;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Threads for work that runs beside a loop. */
public final class Threads {
    private Threads() {}

    /** Daemon threads that end when idle. The caller bounds how many tasks it starts. */
    public static ExecutorService onDemand(String name) {
        return Executors.newCachedThreadPool(task -> daemon(task, name));
    }

    /** At most so many daemon threads, started on first use. The caller bounds how many tasks it queues. */
    public static ExecutorService fixed(String name, int count) {
        return Executors.newFixedThreadPool(count, task -> daemon(task, name));
    }

    private static Thread daemon(Runnable task, String name) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }

    /** Takes no more tasks, waits for the running ones for at most that long, and then interrupts them. */
    public static void finish(ExecutorService threads, Duration most) {
        threads.shutdown();
        try {
            if (!threads.awaitTermination(most.toMillis(), TimeUnit.MILLISECONDS)) {
                threads.shutdownNow();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
