package io.boardpool.coordinator.election;

import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisConnections;
import io.boardpool.coordinator.redis.RedisRefusedException;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisURI;
import io.netty.resolver.DefaultAddressResolverGroup;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisException;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;
import org.redisson.config.SslVerificationMode;

/**
 * Takes Redisson's fenced lock for the boards of a process, with one Redisson client. A lock belongs to a thread, so
 * one thread makes all calls.
 *
 * <p>It is taken with a fixed lease, which {@code renew.lua} renews. Redisson's watchdog would go on
 * renewing for a worker that hangs, or after an acquire whose answer was lost. {@code resign.lua} releases it,
 * because Redisson's connection is idle for as long as a worker leads, and a NAT may have forgotten it.
 */
public final class LeaderLocks implements AutoCloseable {
    private static final Script TAKE_WHEN_FULL = Script.load("election/take_when_full");

    /** A connection that was idle for longer is replaced instead of tried. */
    private static final Duration LONGEST_IDLE = Duration.ofSeconds(10);

    private final RedisConnections connections;
    private volatile @Nullable RedissonClient client;
    private String server = "";
    private long usedAtNanos;

    public LeaderLocks(RedisConnections connections) {
        this.connections = connections;
    }

    Optional<Term> tryAcquire(BoardRedis redis, Duration lease) {
        String epoch = redis.epoch();
        try {
            RedissonClient redisson = connect();
            Long fence = redisson.getFencedLock(redis.key(Key.LOCK))
                    .tryLockAndGetToken(0, lease.toMillis(), TimeUnit.MILLISECONDS);
            return Optional.ofNullable(fence).map(taken -> new Term(epoch, owner(redisson), taken));
        } catch (RedisException | CompletionException e) {
            RedisUnavailableException failure = redis.lockFailure(e);
            if (client != null
                    && failure instanceof RedisRefusedException refused
                    && refused.kind() == RedisRefusedException.Kind.FULL) {
                return takeWhenFull(redis, lease, epoch, owner(client));
            }
            close();
            throw failure;
        }
    }

    /** A full Redis refuses Redisson's script, and only a leader can settle the posts that are in doubt. */
    private static Optional<Term> takeWhenFull(BoardRedis redis, Duration lease, String epoch, String owner) {
        ScriptReply reply =
                redis.run(TAKE_WHEN_FULL, new ScriptArgs().with("owner", owner).with("lease", lease));
        return reply.either("taken", "held")
                ? Optional.of(new Term(epoch, owner, reply.fields().requiredNumber("fence")))
                : Optional.empty();
    }

    @SuppressWarnings("deprecation") // Thread.threadId() needs Java 19.
    private static String owner(RedissonClient redisson) {
        return redisson.getId() + ":" + Thread.currentThread().getId();
    }

    private RedissonClient connect() {
        RedisURI primary = connections.shared().primary();
        String host = primary.getHost().contains(":") && !primary.getHost().startsWith("[")
                ? "[" + primary.getHost() + "]"
                : primary.getHost();
        String address = (primary.isSsl() ? "rediss://" : "redis://") + host + ":" + primary.getPort();
        boolean longIdle = connections.ticker().since(usedAtNanos).compareTo(LONGEST_IDLE) > 0;
        if (client == null || longIdle || !address.equals(server)) {
            close();
            server = address;
            client = Redisson.create(config(primary));
        }
        usedAtNanos = connections.ticker().nanos();
        return client;
    }

    private Config config(RedisURI primary) {
        Config config = new Config()
                .setCodec(StringCodec.INSTANCE)
                .setThreads(1)
                .setNettyThreads(1)
                .setCheckLockSyncedSlaves(false)
                .setAddressResolverGroupFactory((datagrams, sockets, servers) -> DefaultAddressResolverGroup.INSTANCE);
        if (connections.address().trust() != null) {
            config.setSslTrustManagerFactory(connections.address().trust());
        }
        config.setSslVerificationMode(
                switch (primary.getVerifyMode()) {
                    case FULL -> SslVerificationMode.STRICT;
                    case CA -> SslVerificationMode.CA_ONLY;
                    case NONE -> SslVerificationMode.NONE;
                });
        RedisCredentials credentials =
                primary.getCredentialsProvider().resolveCredentials().block();
        if (credentials != null && credentials.hasPassword()) {
            config.setUsername(credentials.getUsername()).setPassword(new String(credentials.getPassword()));
        }
        config.useSingleServer()
                .setAddress(server)
                .setDatabase(primary.getDatabase())
                .setConnectionPoolSize(1)
                .setConnectionMinimumIdleSize(1)
                .setSubscriptionConnectionPoolSize(1)
                .setSubscriptionConnectionMinimumIdleSize(0)
                .setDnsMonitoringInterval(-1)
                .setPingConnectionInterval(0)
                .setRetryAttempts(0)
                .setConnectTimeout((int) BoardRedis.TIMEOUT.toMillis())
                .setTimeout((int) BoardRedis.TIMEOUT.toMillis());
        return config;
    }

    @Override
    public void close() {
        if (client != null) {
            client.shutdown(0, 500, TimeUnit.MILLISECONDS);
            client = null;
        }
    }
}
