package io.boardpool.coordinator.redis;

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
import java.util.concurrent.TimeUnit;
import javax.net.ssl.TrustManagerFactory;

/** Opens connections to the primary. They never reconnect or buffer: a broken one is replaced by its owner. */
final class Connector implements AutoCloseable {
    private final RedisAddress address;
    private final ClientResources resources = ClientResources.builder()
            .ioThreadPoolSize(2)
            .computationThreadPoolSize(2)
            .addressResolverGroup(DefaultAddressResolverGroup.INSTANCE)
            .build();
    private final RedisClient client = RedisClient.create(resources);

    Connector(RedisAddress address) {
        this.address = address;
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
    }

    /** The primary's own address; for Sentinel, as the first sentinel that answers names it. */
    RedisURI findPrimary() {
        if (!address.usesSentinel()) {
            return address.uri();
        }
        try {
            return askSentinels(address.uri());
        } catch (RedisException e) {
            if (!RedisUnavailableException.rootOf(e).startsWith("NOAUTH")) {
                throw e;
            }
            return askSentinels(address.withSentinelCredentials());
        }
    }

    private RedisURI askSentinels(RedisURI given) {
        try (var sentinel = client.connectSentinel(withoutClientInfo(given))) {
            if (!(sentinel.sync().getMasterAddrByName(given.getSentinelMasterId())
                    instanceof InetSocketAddress found)) {
                throw new RedisConnectionException("the sentinels know no primary of that name");
            }
            return RedisURI.builder()
                    .withHost(found.getHostString())
                    .withPort(found.getPort())
                    .withSsl(given)
                    .withAuthentication(given)
                    .withDatabase(given.getDatabase())
                    .withTimeout(BoardRedis.TIMEOUT)
                    .build();
        }
    }

    StatefulRedisConnection<String, String> connect(RedisURI primary) {
        return client.connect(withoutClientInfo(primary));
    }

    /**
     * Keeps Lettuce from sending {@code CLIENT SETINFO}. An ACL that allows it does not load on Redis 7.0, and one
     * that does not fills a newer server's {@code ACL LOG}.
     */
    private static RedisURI withoutClientInfo(RedisURI uri) {
        uri.setLibraryName("");
        uri.setLibraryVersion("");
        uri.getSentinels().forEach(Connector::withoutClientInfo);
        return uri;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Nothing is left to do if the threads fail to end.
    public void close() {
        client.shutdown(Duration.ZERO, Duration.ofMillis(500));
        resources.shutdown(0, 500, TimeUnit.MILLISECONDS);
    }
}
