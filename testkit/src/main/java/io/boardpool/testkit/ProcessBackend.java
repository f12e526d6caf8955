package io.boardpool.testkit;

import io.boardpool.local.redis.RedisInstall;
import io.boardpool.local.redis.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Redis as a child process, with a temporary directory. */
final class ProcessBackend implements Backend {
    private final RedisInstall install;
    private final int port;
    private final List<String> arguments;
    private @Nullable Path directory;
    private @Nullable RedisServer server;

    ProcessBackend(RedisInstall install, int port, List<String> arguments) {
        this.install = install;
        this.port = port;
        this.arguments = arguments;
    }

    @Override
    public void start() {
        try {
            if (directory == null) {
                directory = Files.createTempDirectory("boardpool-redis-");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server = RedisServer.start(install, directory, port, arguments);
    }

    @Override
    public void kill() {
        if (server != null) {
            server.kill();
            server = null;
        }
    }

    @Override
    public void discard() {
        kill();
        if (directory == null) {
            return;
        }
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        directory = null;
    }
}
