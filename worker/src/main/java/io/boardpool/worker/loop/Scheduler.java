package io.boardpool.worker.loop;

import io.boardpool.common.internal.Ticker;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads that all boards of a process share. They are daemons. Their number follows the requests in flight, not the boards. */
public final class Scheduler implements AutoCloseable {
    private final Ticker ticker;
    private final OutageLog outages;
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, daemons("timer"));
    private final StepPool polling;

    private final StepPool upkeep;

    /** Apart from the others, so that no lease waits to be renewed behind the work of hundreds of boards. */
    private final StepPool leases;

    private final ExecutorService unqueued = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, 5, TimeUnit.SECONDS, new SynchronousQueue<>(), daemons("request"));

    public Scheduler(Ticker ticker) {
        this.ticker = ticker;
        this.outages = new OutageLog(ticker);
        timer.setRemoveOnCancelPolicy(true);
        polling = newPool("poll");
        upkeep = newPool("task");
        leases = newPool("election");
    }

    private StepPool newPool(String name) {
        int size = StepPool.THREADS;
        return new StepPool(
                new ThreadPoolExecutor(size, size, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), daemons(name)),
                timer,
                ticker);
    }

    public static ThreadFactory daemons(String name) {
        return new DefaultThreadFactory(name, true);
    }

    /** Where every task reports that Redis is away. */
    public OutageLog outages() {
        return outages;
    }

    /** A task of the whole process. */
    public RepeatingTask newTask(String name) {
        return new RepeatingTask(name, "", leases, timer, outages, ticker);
    }

    public RepeatingTask newElectionTask(String board) {
        return new RepeatingTask("election", board, leases, timer, outages, ticker);
    }

    /** For steps that make only a few calls to Redis. */
    public RepeatingTask newTask(String name, String board) {
        return new RepeatingTask(name, board, upkeep, timer, outages, ticker);
    }

    public RepeatingTask newPollingTask(String board) {
        return new RepeatingTask("poll", board, polling, timer, outages, ticker);
    }

    /** Gives each piece of work a thread at once, as a request with its permit needs. The caller bounds how many it starts. */
    public Executor unqueued() {
        return unqueued;
    }

    public TaskGroup newGroup(String board) {
        return new TaskGroup(board, unqueued);
    }

    @Override
    public void close() {
        timer.shutdownNow();
        polling.shutdown();
        upkeep.shutdown();
        leases.shutdown();
        unqueued.shutdown();
    }
}
