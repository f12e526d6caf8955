package io.boardpool.worker.demo;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Closes what the demo has started, last first, and goes on when one of them fails. For one thread. */
final class Cleanup implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Cleanup.class);

    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    <T extends AutoCloseable> T add(T resource) {
        open.push(resource);
        return resource;
    }

    Path temporaryDirectory() throws IOException {
        Path directory = Files.createTempDirectory("boardpool-demo-");
        open.push(() -> delete(directory));
        return directory;
    }

    @Override
    public void close() {
        while (!open.isEmpty()) {
            // An interrupt asks for this very work, and must not cut its waits short.
            Thread.interrupted();
            try {
                open.pop().close();
            } catch (Exception e) {
                LOG.warn("The demo may have left something behind: {}", e.toString());
            }
        }
    }

    private static void delete(Path directory) throws IOException {
        try (Stream<Path> all = Files.walk(directory)) {
            for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(path);
            }
        }
    }
}
