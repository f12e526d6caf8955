package io.boardpool.worker.loop;

import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a step again and again, one run at a time, and holds no thread between two runs. A step is never interrupted,
 * which would break Redisson's lock.
 */
public final class RepeatingTask {
    private static final Logger LOG = LoggerFactory.getLogger(RepeatingTask.class);
    private static final Duration AFTER_FAILURE = Duration.ofMillis(500);

    private final String name;
    private final Executor threads;
    private final ScheduledExecutorService timer;
    private final OutageLog outages;
    private final Ticker ticker;
    private volatile long progressedAtNanos;
    private String lastBug = "";

    private @Nullable Supplier<Duration> step;
    private @Nullable Future<?> nextRun;
    private CompletableFuture<Void> run = CompletableFuture.completedFuture(null);
    private boolean running;
    private boolean wokenWhileRunning;
    private boolean stopped;

    RepeatingTask(String name, Executor threads, ScheduledExecutorService timer, OutageLog outages, Ticker ticker) {
        this.name = name;
        this.threads = threads;
        this.timer = timer;
        this.outages = outages;
        this.ticker = ticker;
        this.progressedAtNanos = ticker.nanos();
    }

    /** The step returns how long to wait before its next run. */
    public synchronized void start(Supplier<Duration> repeated) {
        step = repeated;
        wake();
    }

    /** Runs the step now, or as soon as its present run ends. Does nothing before the start and after the stop. */
    public synchronized void wake() {
        Supplier<Duration> due = step;
        wokenWhileRunning = running;
        if (due != null && !running && !stopped) {
            if (nextRun != null) {
                nextRun.cancel(false);
            }
            try {
                run = CompletableFuture.runAsync(() -> scheduleNext(runOnce(due)), threads);
                running = true;
            } catch (OutOfMemoryError noThread) {
                LOG.error("The {} loop got no thread, and tries again.", name, noThread);
                nextRun = timer.schedule(this::wake, AFTER_FAILURE.toNanos(), TimeUnit.NANOSECONDS);
            }
        }
    }

    /** Says that a long step is still working, so that it is not taken for one that hangs. */
    public void progressed() {
        progressedAtNanos = ticker.nanos();
    }

    /** False if a stop or an {@link Error} has ended the task, or it has made no progress for that long. */
    public synchronized boolean progressedWithin(Duration limit) {
        boolean ended = run.isCompletedExceptionally() || (stopped && !running);
        return !ended && ticker.since(progressedAtNanos).compareTo(limit) < 0;
    }

    /** Lets the present run finish, and starts no other. */
    public synchronized void stop() {
        stopped = true;
    }

    /** Stops the task, and waits at most that long for its present run. */
    public void stopAndWait(Duration most) {
        stopAndThen(() -> {}, most);
    }

    /** Stops the task, and runs {@code last} after its present run. Waits at most that long for both. */
    public void stopAndThen(Runnable last, Duration most) {
        CompletableFuture<Void> ended;
        synchronized (this) {
            stopped = true;
            ended = run.exceptionally(error -> null).thenRunAsync(last, threads);
        }
        // The timeout completes a later stage, because a stage that is complete no longer runs its action.
        ended.exceptionally(this::logEnd)
                .completeOnTimeout(null, most.toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }

    private @Nullable Void logEnd(Throwable failure) {
        LOG.error("The {} loop has ended with a failure.", name, failure);
        return null;
    }

    private synchronized void scheduleNext(Duration wait) {
        progressed();
        running = false;
        if (wokenWhileRunning || wait.isZero()) {
            wake();
        } else if (!stopped) {
            nextRun = timer.schedule(this::wake, wait.toNanos(), TimeUnit.NANOSECONDS);
        }
    }

    private Duration runOnce(Supplier<Duration> due) {
        try {
            return due.get();
        } catch (RedisUnavailableException e) {
            outages.report(e);
        } catch (RuntimeException | StackOverflowError e) {
            if (!e.toString().equals(lastBug)) {
                lastBug = e.toString();
                LOG.error("The {} loop failed, and goes on.", name, e);
            }
        } catch (Error fatal) {
            logEnd(fatal);
            throw fatal;
        }
        return AFTER_FAILURE;
    }
}
