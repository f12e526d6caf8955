package io.boardpool.lab.chaos;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Threads whose failure fails the run. None is interrupted, because a command cut short has an unknown outcome. */
final class BackgroundTasks implements AutoCloseable {
    interface Task {
        void run() throws InterruptedException;
    }

    private final String name;
    private final RunLog log;
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final CountDownLatch closing = new CountDownLatch(1);

    BackgroundTasks(String name, RunLog log) {
        this.name = name;
        this.log = log;
    }

    void start(Task task) {
        Thread thread = new Thread(
                () -> {
                    try {
                        task.run();
                    } catch (InterruptedException | RuntimeException | AssertionError e) {
                        log.incident("the run's own " + name + " failed: " + e);
                    }
                },
                name);
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
    }

    void repeat(Duration pause, Task task) {
        start(() -> {
            do {
                task.run();
            } while (!closing.await(pause.toMillis(), TimeUnit.MILLISECONDS));
        });
    }

    /** Ends the repeats, and waits for all that is under way. */
    @Override
    public void close() {
        closing.countDown();
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
