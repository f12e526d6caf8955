package io.boardpool.coordinator.election;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.Redis;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisURI;
import io.netty.resolver.DefaultAddressResolverGroup;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RFencedLock;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisException;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;
import org.redisson.config.SslVerificationMode;

/**
 * Redisson's fenced lock, on the same server as the rest of the pool's state. The lock belongs to a thread,
 * so one thread makes all calls.
 *
 * <p>It is taken with a fixed lease, which {@code confirm.lua} renews. Redisson's watchdog would go on
 * renewing for a worker that hangs, or after an acquire whose answer was lost.
 */
final class LeaderLock implements AutoCloseable {
    private final Redis redis;
    private final Duration lease;
    private @Nullable RedissonClient client;
    private String server = "";

    LeaderLock(Redis redis, Duration lease) {
        this.redis = redis;
        this.lease = lease;
    }

    Optional<Term> tryAcquire() {
        String epoch = redis.epoch();
        try {
            RedissonClient redisson = connect();
            Long fence = lock(redisson).tryLockAndGetToken(0, lease.toMillis(), TimeUnit.MILLISECONDS);
            return Optional.ofNullable(fence).map(token -> new Term(epoch, owner(redisson), token));
        } catch (RedisException | CompletionException e) {
            close();
            throw RedisUnavailableException.of(redis.address(), e);
        }
    }

    /** Gives up every hold, since an acquire that seemed to fail may have added one. */
    void release() {
        if (client == null) {
            return;
        }
        try {
            RFencedLock lock = lock(client);
            for (int holds = lock.getHoldCount(); holds > 0; holds--) {
                lock.unlock();
            }
        } catch (RedisException | IllegalMonitorStateException e) {
            // Nobody renews the lease now, so the lock frees itself.
            close();
        }
    }

    private RFencedLock lock(RedissonClient redisson) {
        return redisson.getFencedLock(redis.key(Key.LOCK));
    }

    @SuppressWarnings("deprecation") // Thread.threadId() needs Java 19.
    private static String owner(RedissonClient redisson) {
        return redisson.getId() + ":" + Thread.currentThread().getId();
    }

    private RedissonClient connect() {
        RedisURI primary = redis.primary();
        String host = primary.getHost().contains(":") && !primary.getHost().startsWith("[")
                ? "[" + primary.getHost() + "]"
                : primary.getHost();
        String address = (primary.isSsl() ? "rediss://" : "redis://") + host + ":" + primary.getPort();
        if (client == null || !address.equals(server)) {
            close();
            server = address;
            client = Redisson.create(config(primary));
        }
        return client;
    }

    private Config config(RedisURI primary) {
        Config config = new Config()
                .setCodec(StringCodec.INSTANCE)
                .setThreads(1)
                .setNettyThreads(1)
                .setCheckLockSyncedSlaves(false)
                .setAddressResolverGroupFactory((datagrams, sockets, servers) -> DefaultAddressResolverGroup.INSTANCE);
        if (redis.address().trust() != null) {
            config.setSslTrustManagerFactory(redis.address().trust());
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
                .setConnectTimeout((int) Redis.TIMEOUT.toMillis())
                .setTimeout((int) Redis.TIMEOUT.toMillis());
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
