package io.boardpool.worker.loop;

import io.boardpool.common.internal.Ticker;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;

/** The threads that all boards of a process share. They are daemons, and the pooled ones end when idle. */
public final class Scheduler implements AutoCloseable {
    private final Ticker ticker;
    private final OutageLog outages;
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, daemons("timer"));
    private final ExecutorService pool = Executors.newCachedThreadPool(daemons("task"));

    /** Redisson's lock belongs to the thread that took it, so one thread takes them all. */
    private final ExecutorService electionThread = Executors.newSingleThreadExecutor(daemons("election"));

    public Scheduler(Ticker ticker) {
        this.ticker = ticker;
        this.outages = new OutageLog(ticker);
        timer.setRemoveOnCancelPolicy(true);
    }

    public static ThreadFactory daemons(String name) {
        return new DefaultThreadFactory(name, true);
    }

    /** Where every task reports that Redis is away. */
    public OutageLog outages() {
        return outages;
    }

    public RepeatingTask newTask(String name) {
        return new RepeatingTask(name, pool, timer, outages, ticker);
    }

    public RepeatingTask newElectionTask() {
        return new RepeatingTask("election", electionThread, timer, outages, ticker);
    }

    public TaskGroup newGroup() {
        return new TaskGroup(pool);
    }

    @Override
    public void close() {
        timer.shutdownNow();
        pool.shutdown();
        electionThread.shutdown();
    }
}
