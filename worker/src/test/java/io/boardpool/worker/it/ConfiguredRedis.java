package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;

import io.boardpool.local.redis.RedisInstall;
import io.boardpool.testkit.TestRedis;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.MaintNotificationsConfig;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.ProtocolVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A server or a sentinel from a configuration file. Both speak TLS, and have a plain port as well. */
final class ConfiguredRedis implements AutoCloseable {
    static final String ADMIN_PASSWORD = "for-the-test";

    private static final RedisClient CLIENT = RedisClient.create();

    static {
        // So that the test's own handshake causes no error on any version of the server.
        CLIENT.setOptions(ClientOptions.builder()
                .protocolVersion(ProtocolVersion.RESP2)
                .maintNotificationsConfig(MaintNotificationsConfig.disabled())
                .build());
    }

    private final int port = TestRedis.freePort();
    private final int tlsPort = TestRedis.freePort();
    private final Process process;
    private final Thread hook = new Thread(this::kill);
    private final StatefulRedisConnection<String, String> admin;

    ConfiguredRedis(Path parent, Certificates certificates, String settings, String... arguments) throws IOException {
        Path directory = Files.createTempDirectory(parent, "redis-");
        Path file = Files.writeString(
                directory.resolve("redis.conf"),
                """
                bind 127.0.0.1
                port %d
                tls-port %d
                dir "%s"
                tls-ca-cert-file "%s"
                tls-cert-file "%s"
                tls-key-file "%s"
                tls-auth-clients no
                """.formatted(
                                        port,
                                        tlsPort,
                                        directory,
                                        certificates.authority(),
                                        certificates.certificate(),
                                        certificates.key())
                        + settings);
        List<String> command = new ArrayList<>(RedisInstall.obtain().serverCommand());
        command.add(file.toString());
        command.addAll(List.of(arguments));
        Path log = directory.resolve("redis.log");
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(hook);
        RedisURI.Builder uri = RedisURI.builder()
                .withHost("127.0.0.1")
                .withPort(port)
                .withLibraryName("")
                .withLibraryVersion("");
        if (settings.contains(ADMIN_PASSWORD)) {
            uri.withPassword(ADMIN_PASSWORD.toCharArray());
        }
        admin = eventually("Redis to answer")
                .ignoreExceptions()
                .failFast(() -> {
                    if (!process.isAlive()) {
                        throw new AssertionError(Files.readString(log));
                    }
                })
                .until(() -> CLIENT.connect(uri.build()), Objects::nonNull);
    }

    int port() {
        return port;
    }

    int tlsPort() {
        return tlsPort;
    }

    /** With all rights. */
    RedisCommands<String, String> commands() {
        return admin.sync();
    }

    /** A {@code SENTINEL} command that answers OK. */
    void sentinel(String... words) {
        commands()
                .dispatch(
                        CommandType.SENTINEL,
                        new StatusOutput<>(StringCodec.UTF8),
                        new CommandArgs<>(StringCodec.UTF8).addValues(words));
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        admin.close();
        kill();
        Runtime.getRuntime().removeShutdownHook(hook);
    }
}
