package io.boardpool.worker.it;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** The processes of one test and their files. None outlives the test, nor a build that is interrupted. */
final class Processes implements AutoCloseable {
    private final Path directory;
    private final List<WorkerProcess> started = new CopyOnWriteArrayList<>();
    private final Thread hook = new Thread(this::killAll);

    Processes() {
        try {
            directory = Files.createTempDirectory("boardpool-it-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Runtime.getRuntime().addShutdownHook(hook);
    }

    Path directory() {
        return directory;
    }

    synchronized WorkerProcess start(
            String id, int port, Map<String, String> environment, String input, List<String> args) {
        WorkerProcess process =
                new WorkerProcess(id, port, directory.resolve("process-" + started.size()), environment, input, args);
        started.add(process);
        return process;
    }

    void killAll() {
        for (WorkerProcess process : started) {
            List<ProcessHandle> descendants = process.descendants();
            process.kill();
            descendants.forEach(ProcessHandle::destroyForcibly);
        }
    }

    void printLogs() {
        started.forEach(process -> System.err.printf("--- %s%n%s%s", process.id(), process.out(), process.log()));
    }

    @Override
    public void close() throws IOException {
        killAll();
        Runtime.getRuntime().removeShutdownHook(hook);
        try (Stream<Path> all = Files.walk(directory)) {
            for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(path);
            }
        }
    }
}
