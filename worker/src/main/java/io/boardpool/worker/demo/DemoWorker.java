package io.boardpool.worker.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Text;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** {@code boardpool run} as a process of its own, from the jar and the Java that run the demo. */
final class DemoWorker implements AutoCloseable {
    private static final String HOST = "127.0.0.1";
    private static final int SHOWN_LOG_LINES = 20;

    /** Without the perf data, whose file a killed JVM leaves behind. */
    private static final List<String> JVM_FLAGS =
            List.of("-Xmx128m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData");

    /** These may name a second collector, or a debugger's port that only one JVM can have. */
    private static final Set<String> JVM_VARIABLES = Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    private final String id;
    private final URI url;
    private final Path log;
    private final Process process;
    private boolean killed;

    private DemoWorker(String id, URI url, Path log, Process process) {
        this.id = id;
        this.url = url;
        this.log = log;
        this.process = process;
    }

    /** Returns at once. All that the worker writes goes into {@code directory}. */
    static DemoWorker start(String id, Path directory, List<String> flags) throws IOException {
        Path log = Files.createDirectories(directory).resolve("worker.log");
        String address = HOST + ":" + freePort();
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

    @SuppressWarnings("AddressSelection") // The host is a literal address.
    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(HOST, 0));
            return socket.getLocalPort();
        }
    }

    String id() {
        return id;
    }

    URI url() {
        return url;
    }

    long pid() {
        return process.pid();
    }

    boolean wasKilled() {
        return killed;
    }

    void requireAlive() {
        if (!process.isAlive()) {
            throw new DemoFailure(id + " ended with exit code " + process.exitValue() + ".\n" + endOfLog());
        }
    }

    /** A heading and the last lines. */
    String endOfLog() {
        try {
            List<String> lines =
                    new String(Files.readAllBytes(log), UTF_8).lines().toList();
            return lines.stream()
                    .skip(Math.max(0, lines.size() - SHOWN_LOG_LINES))
                    .map(line -> "\n  " + Text.printable(line, 400))
                    .collect(Collectors.joining("", "The log of " + id + (lines.isEmpty() ? " is empty." : ":"), ""));
        } catch (IOException e) {
            return "The log of " + id + " cannot be read.";
        }
    }

    /** SIGKILL. Returns once the process is gone. */
    void kill() {
        killed = true;
        process.destroyForcibly().onExit().join();
    }

    /** A gentler end would only save state that is about to be deleted. */
    @Override
    public void close() {
        kill();
    }
}
