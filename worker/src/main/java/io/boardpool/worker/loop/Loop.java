package io.boardpool.worker.loop;

import io.boardpool.coordinator.redis.RedisUnavailableException;
import java.time.Duration;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread that repeats a step until it is stopped. It is never interrupted, which would break Redisson's lock. */
public final class Loop {
    private static final Logger LOG = LoggerFactory.getLogger(Loop.class);
    private static final Duration AFTER_FAILURE = Duration.ofMillis(500);

    private final Pace pace;
    private final Supplier<Duration> step;
    private final Outage outage;
    private final Thread thread;
    private String lastBug = "";

    /**
     * Prepares a loop.
     *
     * @param step returns how long to wait before the next one
     * @param last runs on the loop's own thread, after the last step
     */
    public Loop(String name, Pace pace, Outage outage, Supplier<Duration> step, Runnable last) {
        this.pace = pace;
        this.step = step;
        this.outage = outage;
        this.thread = new Thread(() -> run(last), name);
        thread.setDaemon(true);
    }

    public Loop(String name, Pace pace, Outage outage, Supplier<Duration> step) {
        this(name, pace, outage, step, () -> {});
    }

    public void start() {
        thread.start();
    }

    /** False if the loop has died, or made no progress for that long. */
    public boolean turnedWithin(Duration limit) {
        return thread.getState() != Thread.State.TERMINATED
                && pace.sinceProgress().compareTo(limit) < 0;
    }

    /** Lets the present step finish, and starts no other. */
    public void stop() {
        pace.stop();
    }

    /** Stops the loop and waits for it, for at most that long. */
    public void stopAndWait(Duration most) {
        stop();
        try {
            thread.join(Math.max(1, most.toMillis()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run(Runnable last) {
        try {
            Duration wait = Duration.ZERO;
            while (pace.awaitNextStep(wait)) {
                wait = stepOnce();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            last.run();
        }
    }

    private Duration stepOnce() {
        try {
            return step.get();
        } catch (RedisUnavailableException e) {
            outage.report(e);
        } catch (RuntimeException | StackOverflowError e) {
            if (!e.toString().equals(lastBug)) {
                lastBug = e.toString();
                LOG.error("The {} loop failed, and goes on.", thread.getName(), e);
            }
        }
        return AFTER_FAILURE;
    }
}
