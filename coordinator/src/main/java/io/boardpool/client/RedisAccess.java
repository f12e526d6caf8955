package io.boardpool.client;

import static io.boardpool.coordinator.redis.Key.FORMAT;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import java.time.Duration;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Wraps a client's calls to Redis: checks the data's format, and translates internal exceptions to those of the API. */
final class RedisAccess {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    private final BoardRedis redis;
    private volatile boolean closed;

    RedisAccess(BoardRedis redis) {
        this.redis = redis;
    }

    /** Checked on each call, because a client can be older than the pool's first worker, or outlive an upgrade. */
    void checkFormat() {
        translated(redis::otherFormat).ifPresent(format -> {
            throw otherFormat(redis, format);
        });
    }

    <T> T call(Supplier<T> work) {
        checkFormat();
        return translated(work);
    }

    /** Asks until the answer is final, through any outage. After the timeout it gives the last answer or failure. */
    <T> T poll(Duration timeout, Supplier<T> ask, Predicate<T> isFinal) throws InterruptedException {
        Ticker.Deadline deadline = redis.ticker().after(timeout);
        while (true) {
            boolean lastTry = deadline.hasPassed();
            try {
                T answer = call(ask);
                if (lastTry || isFinal.test(answer)) {
                    return answer;
                }
            } catch (PoolUnavailableException outage) {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                if (deadline.hasPassed()) {
                    throw outage;
                }
            }
            NANOSECONDS.sleep(Durations.min(deadline.remaining(), POLL_INTERVAL).toNanos());
        }
    }

    synchronized void close() {
        if (!closed) {
            closed = true;
            redis.connections().close();
        }
    }

    static IllegalStateException otherFormat(BoardRedis redis, String format) {
        return new IllegalStateException("The pool '" + redis.name() + "' at " + redis.address() + " has format "
                + Text.quoted(format) + ", and this client reads only format " + FORMAT
                + ". Use the client of the release that the workers run.");
    }

    static IllegalStateException closedClient() {
        return new IllegalStateException("This BoardPool is closed. Connect again.");
    }

    private <T> T translated(Supplier<T> work) {
        if (closed) {
            throw closedClient();
        }
        try {
            return work.get();
        } catch (RedisUnavailableException outage) {
            throw new PoolUnavailableException(requireNonNullElse(outage.getMessage(), "Redis is not usable"));
        }
    }
}
