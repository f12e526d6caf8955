package io.boardpool.coordinator.redis;

import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisCommandInterruptedException;
import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisReadOnlyException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One connection that is opened on first use, replaced when it breaks, and fails fast while Redis is unreachable. */
public final class RedisConnection implements AutoCloseable {
    private static final CircuitBreakerConfig FAIL_FAST = CircuitBreakerConfig.custom()
            .slidingWindow(3, 3, CircuitBreakerConfig.SlidingWindowType.COUNT_BASED)
            .failureRateThreshold(100)
            .waitDurationInOpenState(Duration.ofMillis(500))
            .permittedNumberOfCallsInHalfOpenState(1)
            .recordException(RedisConnection::breaksConnection)
            .build();

    /** A connection that dropped under a call is worth one more try at once; a slow or absent Redis is not. */
    private static final RetryConfig ONCE_MORE = RetryConfig.custom()
            .maxAttempts(2)
            .waitDuration(Duration.ofMillis(1))
            .retryOnException(failure -> breaksConnection(failure)
                    && !(failure instanceof RedisCommandTimeoutException
                            || failure instanceof RedisConnectionException))
            .build();

    private record Open(StatefulRedisConnection<String, String> connection, RedisURI primary) {}

    private final RedisConnections connections;

    private final CircuitBreaker breaker = CircuitBreaker.of("redis", FAIL_FAST);
    private final Retry retry = Retry.of("redis", ONCE_MORE);
    private final AtomicReference<@Nullable Open> open = new AtomicReference<>();
    private volatile RedisException lastFailure = new RedisException("not connected");
    private volatile boolean closed;

    RedisConnection(RedisConnections connections) {
        this.connections = connections;
    }

    /** Runs commands that are safe to repeat. */
    <T> T send(Function<RedisCommands<String, String>, T> commands) {
        return guarded(() -> retry.executeSupplier(() -> attempt(commands)));
    }

    /** The address of the server at the other end. */
    public RedisURI primary() {
        return guarded(() -> connect().primary());
    }

    /** Disconnects from a former primary. It may accept writes for seconds after a failover, and all of those are lost. */
    public void followSentinels() {
        Open current = open.get();
        if (current == null || !connections.address().usesSentinel()) {
            return;
        }
        RedisURI named;
        try {
            named = connections.findPrimary();
        } catch (RedisException noSentinelAnswers) {
            return;
        }
        if (!named.getHost().equals(current.primary().getHost())
                || named.getPort() != current.primary().getPort()) {
            drop(current);
        }
    }

    private <T> T guarded(Supplier<T> work) {
        try {
            return breaker.executeSupplier(work);
        } catch (CallNotPermittedException e) {
            throw RedisUnavailableException.of(connections.address(), lastFailure);
        } catch (RedisException e) {
            lastFailure = e;
            throw RedisUnavailableException.of(connections.address(), e);
        }
    }

    private <T> T attempt(Function<RedisCommands<String, String>, T> commands) {
        Open used = connect();
        try {
            return commands.apply(used.connection().sync());
        } catch (RedisException e) {
            if (breaksConnection(e)) {
                drop(used);
            }
            throw e;
        }
    }

    private Open connect() {
        Open current = open.get();
        return current != null && current.connection().isOpen() ? current : reconnect();
    }

    private synchronized Open reconnect() {
        Open current = open.get();
        if (current != null && current.connection().isOpen()) {
            return current;
        }
        drop(current);
        if (closed) {
            throw new RedisConnectionException("the connection was closed");
        }
        if (breaker.getState() == CircuitBreaker.State.OPEN) {
            // Callers that queued here behind a failing attempt would each wait for a timeout of their own.
            throw new RedisConnectionException("still away", lastFailure);
        }
        RedisURI primary = connections.findPrimary();
        Open fresh = new Open(connections.connect(primary), primary);
        open.set(fresh);
        return fresh;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The connection is given up either way.
    private void drop(@Nullable Open broken) {
        if (broken != null && open.compareAndSet(broken, null)) {
            broken.connection().closeAsync();
        }
    }

    /** A half-open socket, or a primary that became a replica, never recovers on the same connection. */
    private static boolean breaksConnection(Throwable failure) {
        return failure instanceof RedisReadOnlyException
                || (failure instanceof RedisException
                        && !(failure instanceof RedisCommandExecutionException)
                        && !(failure instanceof RedisCommandInterruptedException));
    }

    @Override
    public void close() {
        closed = true;
        drop(open.get());
    }
}
