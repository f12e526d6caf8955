package io.boardpool.client;

import static io.boardpool.coordinator.redis.Key.FORMAT;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import java.time.Duration;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The way to Redis for a client's calls: it checks the format, and lets no internal exception out. */
final class RedisAccess {
    private static final long POLL_NANOS = Duration.ofMillis(100).toNanos();

    private final BoardRedis redis;
    private volatile boolean closed;

    RedisAccess(BoardRedis redis) {
        this.redis = redis;
    }

    /** Checked on each call, because a client can be older than the pool's first worker, or outlive an upgrade. */
    void checkFormat() {
        String format = translated(() ->
                redis.call(commands -> requireNonNullElse(commands.hget(redis.key(Key.META), "format"), FORMAT)));
        if (!format.equals(FORMAT)) {
            throw otherFormat(redis, format);
        }
    }

    <T> T call(Supplier<T> work) {
        checkFormat();
        return translated(work);
    }

    /** Asks until the answer is final, through any outage. When the time is up, the last answer or failure stands. */
    <T> T poll(Duration timeout, Supplier<T> ask, Predicate<T> isFinal) throws InterruptedException {
        long startNanos = System.nanoTime();
        long timeoutNanos = Math.max(0, NANOSECONDS.convert(timeout));
        while (true) {
            long leftNanos = timeoutNanos - (System.nanoTime() - startNanos);
            try {
                T answer = call(ask);
                if (leftNanos <= 0 || isFinal.test(answer)) {
                    return answer;
                }
            } catch (PoolUnavailableException away) {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                if (System.nanoTime() - startNanos >= timeoutNanos) {
                    throw away;
                }
            }
            NANOSECONDS.sleep(Math.min(leftNanos, POLL_NANOS));
        }
    }

    synchronized void close() {
        if (!closed) {
            closed = true;
            redis.close();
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
        } catch (RedisUnavailableException away) {
            throw new PoolUnavailableException(requireNonNullElse(away.getMessage(), "Redis is not usable"));
        }
    }
}
