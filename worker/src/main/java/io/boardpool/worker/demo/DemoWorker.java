package io.boardpool.worker.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Text;
import io.boardpool.local.redis.Loopback;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;

/** {@code boardpool run} as a process of its own, from the jar and the Java that run the demo. */
record DemoWorker(String id, URI url, Path log, Process process) implements AutoCloseable {
    private static final int SHOWN_LOG_LINES = 20;

    /** Perf data is off, because a killed JVM would leave its file behind. */
    private static final List<String> JVM_FLAGS =
            List.of("-Xmx128m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData");

    /** Not passed on: they may name a second collector, or a debugger's port that only one JVM can have. */
    private static final Set<String> JVM_VARIABLES = Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    /** Returns at once. All that the worker writes goes into {@code directory}. */
    static DemoWorker start(String id, Path directory, List<String> flags) throws IOException {
        Path log = Files.createDirectories(directory).resolve("worker.log");
        String address = "127.0.0.1:" + Loopback.freePort();
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home", ""), "bin", "java").toString());
        command.addAll(JVM_FLAGS);
        command.addAll(List.of("-Djava.io.tmpdir=" + directory, "-jar", System.getProperty("java.class.path", "")));
        command.addAll(List.of("run", "--worker-id=" + id, "--listen=" + address, "--state-dir=" + directory));
        command.addAll(flags);
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("BOARDPOOL_") || JVM_VARIABLES.contains(name));
        return new DemoWorker(id, URI.create("http://" + address), log, builder.start());
    }

    void requireAlive() {
        if (!process.isAlive()) {
            throw new DemoException(id + " ended with exit code " + process.exitValue() + ".\n" + endOfLog());
        }
    }

    /** A heading and the last lines. */
    String endOfLog() {
        try {
            List<String> lines =
                    FileUtils.readFileToString(log.toFile(), UTF_8).lines().toList();
            return lines.stream()
                    .skip(Math.max(0, lines.size() - SHOWN_LOG_LINES))
                    .map(line -> "\n  " + Text.printable(line, 400))
                    .collect(Collectors.joining("", "The log of " + id + (lines.isEmpty() ? " is empty." : ":"), ""));
        } catch (IOException e) {
            return "The log of " + id + " cannot be read.";
        }
    }

    /** SIGKILL, since a clean stop would only save state that is about to be deleted. Returns once it is gone. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
