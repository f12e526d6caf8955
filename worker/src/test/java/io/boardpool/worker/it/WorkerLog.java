package io.boardpool.worker.it;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** What the workers in this JVM log, as "LEVEL message". */
final class WorkerLog extends UnsynchronizedAppenderBase<ILoggingEvent> implements AutoCloseable {
    private final Logger logger = (Logger) LoggerFactory.getLogger("io.boardpool");
    private final List<String> lines = new CopyOnWriteArrayList<>();
    private volatile Consumer<String> listener = line -> {};

    WorkerLog() {
        start();
        logger.addAppender(this);
    }

    @Override
    protected void append(ILoggingEvent event) {
        String line = event.getLevel() + " " + event.getFormattedMessage();
        lines.add(line);
        listener.accept(line);
    }

    /** The listener runs on the thread that logs, and holds up no other. */
    void onLine(Consumer<String> replacement) {
        listener = replacement;
    }

    List<String> lines() {
        return List.copyOf(lines);
    }

    List<String> linesWith(String text) {
        return lines.stream().filter(line -> line.contains(text)).toList();
    }

    void awaitLine(String text) {
        Pool.await("a log line with '" + text + "'")
                .until(() -> !linesWith(text).isEmpty());
    }

    @Override
    public void close() {
        logger.detachAppender(this);
    }
}
