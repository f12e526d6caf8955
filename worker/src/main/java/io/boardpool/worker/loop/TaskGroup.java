package io.boardpool.worker.loop;

import io.boardpool.common.internal.Ticker;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** One board's requests that run beside its steps, on the shared threads. The caller bounds how many it starts. */
public final class TaskGroup implements Executor {
    private final Executor threads;
    private final Set<FutureTask<?>> unfinished = ConcurrentHashMap.newKeySet();

    TaskGroup(Executor threads) {
        this.threads = threads;
    }

    @Override
    public void execute(Runnable work) {
        FutureTask<Void> task = new FutureTask<>(work, null) {
            @Override
            protected void done() {
                unfinished.remove(this);
            }
        };
        unfinished.add(task);
        threads.execute(task);
    }

    /** Waits for the unfinished tasks until the deadline, and then interrupts them. */
    public void drain(Ticker.Deadline deadline) {
        for (Future<?> task : unfinished) {
            try {
                task.get(deadline.remaining().toNanos(), TimeUnit.NANOSECONDS);
            } catch (ExecutionException | TimeoutException e) {
                task.cancel(true);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
