package io.boardpool.worker.cli;

import static io.boardpool.worker.cli.UsageException.require;
import static picocli.CommandLine.ScopeType.INHERIT;

import io.boardpool.coordinator.membership.Membership;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisAddress;
import io.boardpool.local.redis.EmbeddedRedis;
import io.boardpool.local.redis.Loopback;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say which pool a command is about. */
final class PoolOptions {
    @Option(
            names = "--redis",
            scope = INHERIT,
            paramLabel = "URI",
            description = "redis://, rediss:// or redis-sentinel://. Default: the embedded Redis of this machine.")
    private @Nullable RedisAddress redis;

    @Option(
            names = "--name",
            scope = INHERIT,
            defaultValue = "main",
            description = "Names this board in keys and routes. Default: main.")
    private String name;

    @Option(
            names = "--embedded-port",
            scope = INHERIT,
            paramLabel = "PORT",
            defaultValue = "" + EmbeddedRedis.DEFAULT_PORT,
            description = "The embedded Redis's port. Each port is a budget of its own. Default: "
                    + EmbeddedRedis.DEFAULT_PORT + ".")
    private int embeddedPort;

    @Option(
            names = "--redis-password-file",
            paramLabel = "FILE",
            scope = INHERIT,
            description = "The password for --redis, which then names at most the user: redis://USER@HOST.")
    private @Nullable Path passwordFile;

    @Option(
            names = "--redis-ca-file",
            paramLabel = "FILE",
            scope = INHERIT,
            description = "A private certificate authority for rediss://, in PEM form.")
    private @Nullable Path caFile;

    boolean isEmbedded() {
        return redis == null;
    }

    int embeddedPort() {
        require(embeddedPort > 0 && embeddedPort < 65536, "--embedded-port is " + embeddedPort + ". Use 1 to 65535.");
        return embeddedPort;
    }

    /** For a command that does not join the pool. It refuses data of another format. */
    BoardRedis open() {
        BoardRedis opened = openLazily();
        try {
            Membership.checkFormat(opened);
        } catch (RuntimeException e) {
            opened.close();
            throw e;
        }
        return opened;
    }

    /** Connects on first use. */
    BoardRedis openLazily() {
        try {
            Key.checkName(name);
        } catch (IllegalArgumentException e) {
            throw new UsageException("--name is " + e.getMessage());
        }
        return BoardRedis.connect(address(), name);
    }

    RedisAddress address() {
        if (redis == null) {
            require(
                    passwordFile == null && caFile == null,
                    "--redis is missing, and the embedded Redis takes no password or certificate.");
            return RedisAddress.parse(Loopback.uri(embeddedPort()));
        }
        RedisAddress address = passwordFile == null ? redis : redis.withPassword(readPassword(passwordFile));
        return caFile == null ? address : TextInput.parse("--redis-ca-file", caFile, address::withAuthorities);
    }

    private static String readPassword(Path file) {
        String password = TextInput.read(file);
        require(
                !password.isEmpty() && !password.contains("\n"),
                "--redis-password-file must hold one line: the password.");
        return password;
    }
}
