package io.boardpool.worker.demo;

import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Closes what the demo has started, last first, and goes on when one of them fails. Not thread-safe. */
final class Cleanup implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Cleanup.class);

    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    <T extends AutoCloseable> T add(T resource) {
        open.push(resource);
        return resource;
    }

    @Override
    public void close() {
        while (!open.isEmpty()) {
            // Clears the interrupt that ended the demo, which would otherwise end each wait here at once.
            Thread.interrupted();
            try {
                open.pop().close();
            } catch (Exception e) {
                LOG.warn("The demo may have left something behind: {}", e.toString());
            }
        }
    }
}
