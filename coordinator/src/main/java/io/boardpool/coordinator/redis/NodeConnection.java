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
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.api.sync.RedisClusterCommands;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A connection to one server that is opened on first use, replaced when it breaks, and fails fast while it is away. */
final class NodeConnection implements AutoCloseable {
    private static final CircuitBreakerConfig FAIL_FAST = CircuitBreakerConfig.custom()
            .slidingWindow(3, 3, CircuitBreakerConfig.SlidingWindowType.COUNT_BASED)
            .failureRateThreshold(100)
            .waitDurationInOpenState(Duration.ofMillis(500))
            .permittedNumberOfCallsInHalfOpenState(1)
            .recordException(NodeConnection::breaksConnection)
            .build();

    /** A connection that dropped under a call is worth one more try at once; a slow or absent Redis is not. */
    private static final RetryConfig ONCE_MORE = RetryConfig.custom()
            .maxAttempts(2)
            .waitDuration(Duration.ofMillis(1))
            .retryOnException(failure -> breaksConnection(failure)
                    && !(failure instanceof RedisCommandTimeoutException
                            || failure instanceof RedisConnectionException))
            .build();

    private static final Pattern UNSETTLED = Pattern.compile("^(TRYAGAIN|CLUSTERDOWN|MOVED|ASK|NOSCRIPT) ");

    /**
     * An open connection.
     *
     * @param routed for commands with keys. On a cluster, Lettuce sends them to the key's node, and follows redirects.
     * @param node for commands that concern this very server
     */
    record Open(
            StatefulConnection<String, String> whole,
            RedisClusterCommands<String, String> routed,
            StatefulRedisConnection<String, String> node,
            RedisURI address) {}

    private final RedisConnections connections;
    private final String name;
    private final Supplier<Open> connect;
    private final Server server = new Server();
    private final CircuitBreaker breaker = CircuitBreaker.of("redis", FAIL_FAST);
    private final Retry retry = Retry.of("redis", ONCE_MORE);
    private final AtomicReference<@Nullable Open> open = new AtomicReference<>();
    private volatile RedisException lastFailure = new RedisException("not connected");
    private volatile boolean closed;

    NodeConnection(RedisConnections connections, String name, Supplier<Open> connect) {
        this.connections = connections;
        this.name = name;
        this.connect = connect;
    }

    String name() {
        return name;
    }

    Server server() {
        return server;
    }

    /** Runs commands that are safe to repeat. */
    <T> T send(Function<Open, T> commands) {
        return guarded(() -> retry.executeSupplier(() -> attempt(commands)));
    }

    RedisURI primary() {
        return guarded(() -> connect().address());
    }

    /** Disconnects if it is connected to another server than the one named. */
    void leaveUnlessAt(Supplier<RedisURI> named) {
        Open current = open.get();
        if (current != null && !RedisAddress.nameOf(named.get()).equals(RedisAddress.nameOf(current.address()))) {
            drop(current);
        }
    }

    private <T> T guarded(Supplier<T> work) {
        try {
            return breaker.executeSupplier(work);
        } catch (CallNotPermittedException e) {
            throw RedisUnavailableException.of(name, lastFailure);
        } catch (RedisException e) {
            lastFailure = e;
            Cluster cluster = connections.cluster();
            if (cluster != null && breaksConnection(e)) {
                cluster.refreshSoon();
            }
            RedisUnavailableException failure = RedisUnavailableException.of(name, e);
            if (failure instanceof RedisRefusedException refused && refused.kind() == RedisRefusedException.Kind.FULL) {
                server.expire();
            }
            throw failure;
        }
    }

    private <T> T attempt(Function<Open, T> commands) {
        Open used = connect();
        try {
            return commands.apply(used);
        } catch (RedisException e) {
            Cluster cluster = connections.cluster();
            if (cluster != null && isUnsettled(e, used)) {
                // The slot keeps its owner until the last key has moved.
                if (!RedisUnavailableException.rootOf(e).startsWith("TRYAGAIN")) {
                    cluster.refreshSoon();
                }
                throw new ClusterUnsettledException(name, e);
            }
            if (breaksConnection(e)) {
                drop(used);
            }
            throw e;
        }
    }

    /** A failure to connect while this server's connection is open comes from a redirect to another server. */
    private static boolean isUnsettled(RedisException failure, Open used) {
        return breaksConnection(failure)
                ? used.node().isOpen() && !(failure instanceof RedisCommandTimeoutException)
                : UNSETTLED.matcher(RedisUnavailableException.rootOf(failure)).find();
    }

    private Open connect() {
        Open current = open.get();
        return current != null && current.node().isOpen() ? current : reconnect();
    }

    private synchronized Open reconnect() {
        Open current = open.get();
        if (current != null && current.node().isOpen()) {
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
        Open fresh = connect.get();
        server.expire();
        open.set(fresh);
        return fresh;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The connection is given up either way.
    private void drop(@Nullable Open broken) {
        if (broken != null && open.compareAndSet(broken, null)) {
            broken.whole().closeAsync();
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
