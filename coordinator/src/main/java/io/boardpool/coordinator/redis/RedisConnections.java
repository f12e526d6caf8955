package io.boardpool.coordinator.redis;

import static java.util.stream.Collectors.toMap;

import io.boardpool.common.internal.Ticker;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.MaintNotificationsConfig;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;
import io.netty.resolver.DefaultAddressResolverGroup;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * What a process has once for its Redis, however many boards it serves. Safe to share; connects on first use. Its
 * connections never reconnect or buffer: a broken one is replaced by its owner.
 */
public final class RedisConnections implements AutoCloseable {
    private final RedisAddress address;
    private final Ticker ticker;
    private final RedisConnection shared = open();
    private final ClientResources resources = ClientResources.builder()
            .ioThreadPoolSize(2)
            .computationThreadPoolSize(2)
            .addressResolverGroup(DefaultAddressResolverGroup.INSTANCE)
            .build();
    private final RedisClient client = RedisClient.create(resources);
    private final RedisClient pushClient = RedisClient.create(resources);
    private final @Nullable Cluster cluster;

    public RedisConnections(RedisAddress address, Ticker ticker) {
        this.address = address;
        this.ticker = ticker;
        TrustManagerFactory trust = address.trust();
        client.setOptions(ClientOptions.builder()
                .sslOptions((trust == null
                                ? SslOptions.builder()
                                : SslOptions.builder().trustManager(trust))
                        .handshakeTimeout(BoardRedis.TIMEOUT)
                        .build())
                .autoReconnect(false)
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .protocolVersion(ProtocolVersion.RESP2)
                .maintNotificationsConfig(MaintNotificationsConfig.disabled())
                .socketOptions(SocketOptions.builder()
                        .connectTimeout(BoardRedis.TIMEOUT)
                        .build())
                .build());
        pushClient.setOptions(client.getOptions()
                .mutate()
                .protocolVersion(ProtocolVersion.RESP3)
                .build());
        cluster = address.isCluster() ? new Cluster(address, resources, client.getOptions()) : null;
    }

    public RedisAddress address() {
        return address;
    }

    public Ticker ticker() {
        return ticker;
    }

    /** A connection of the caller's own, for blocking reads. Keep {@code BLOCK} well below {@link BoardRedis#TIMEOUT}. */
    public RedisConnection open() {
        return new RedisConnection(this);
    }

    /** The connection for all calls that do not block. */
    public RedisConnection shared() {
        return shared;
    }

    /** The primary's own address; for Sentinel, as the first sentinel that answers names it. */
    RedisURI findPrimary() {
        RedisURI given = address.uri();
        try {
            return address.usesSentinel() ? askSentinels(given) : given;
        } catch (RedisException e) {
            if (!RedisUnavailableException.rootOf(e).startsWith("NOAUTH")) {
                throw e;
            }
            given.getSentinels().forEach(sentinel -> sentinel.setCredentialsProvider(given.getCredentialsProvider()));
            return askSentinels(given);
        }
    }

    private RedisURI askSentinels(RedisURI given) {
        try (var sentinel = client.connectSentinel(given)) {
            if (!(sentinel.sync().getMasterAddrByName(given.getSentinelMasterId())
                    instanceof InetSocketAddress found)) {
                throw new RedisConnectionException("the sentinels know no primary of that name");
            }
            return address.at(found.getHostString(), found.getPort());
        }
    }

    NodeConnection.Open connectToPrimary() {
        RedisURI primary = findPrimary();
        StatefulRedisConnection<String, String> connection = client.connect(primary);
        return new NodeConnection.Open(connection, connection.sync(), connection, primary);
    }

    /** Null unless the URI names a cluster. */
    @Nullable
    Cluster cluster() {
        return cluster;
    }

    /** Each primary, by its host and port. */
    Map<String, RedisURI> primaries() {
        return (cluster == null ? List.of(shared.primary()) : cluster.primaries())
                .stream()
                        .collect(toMap(
                                RedisAddress::nameOf,
                                node -> address.at(node.getHost(), node.getPort()),
                                (first, second) -> first));
    }

    /** A connection in RESP3, over which Redis can send what nobody has asked for. */
    StatefulRedisConnection<String, String> connectForPushes(RedisURI primary) {
        return pushClient.connect(primary);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Nothing is left to do if the threads fail to end.
    public void close() {
        shared.close();
        if (cluster != null) {
            cluster.close();
        }
        client.shutdown(Duration.ZERO, Duration.ofMillis(500));
        pushClient.shutdown(Duration.ZERO, Duration.ofMillis(500));
        resources.shutdown(0, 500, TimeUnit.MILLISECONDS);
    }
}
