package io.boardpool.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** One process of the jar: a worker, or any other command. Any thread may signal it. */
public final class WorkerProcess {
    private static final Duration LONGEST_RUN = Duration.ofMinutes(3);

    private static volatile List<String> jvmFlags = List.of();

    private final String id;
    private final int port;
    private final Path directory;
    private final Process process;

    /** The process's standard streams and temporary files go into {@code directory}, which must be its own. */
    public WorkerProcess(
            String id, int port, Path directory, Map<String, String> environment, String input, List<String> args) {
        this.id = id;
        this.port = port;
        this.directory = directory;
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx128m",
                "-XX:-UsePerfData",
                "-Djava.io.tmpdir=" + temporaryDirectory()));
        command.addAll(jvmFlags);
        command.add("-jar");
        command.add(requireNonNull(
                System.getProperty("boardpool.jar"), "boardpool.jar is not set. Run ./boardpool test --all."));
        command.addAll(args);
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectOutput(directory.resolve("out").toFile())
                .redirectError(directory.resolve("err").toFile());
        builder.environment()
                .keySet()
                .removeIf(name -> name.matches("(BOARDPOOL|KUBERNETES)_.*|JAVA_TOOL_OPTIONS|(JDK)?_JAVA_OPTIONS"));
        builder.environment().putAll(environment);
        try {
            Files.createDirectories(temporaryDirectory());
            process = builder.redirectInput(
                            Files.writeString(directory.resolve("in"), input).toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sets further JVM flags for every process that is started from now on. */
    public static void useJvmFlags(String... flags) {
        jvmFlags = List.of(flags);
    }

    public String id() {
        return id;
    }

    /** Where it listens, if it is a worker. */
    public URI url() {
        return URI.create("http://127.0.0.1:" + port);
    }

    public Path temporaryDirectory() {
        return directory.resolve("tmp");
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public List<ProcessHandle> descendants() {
        return process.isAlive() ? process.descendants().toList() : List.of();
    }

    /** Standard output so far. */
    public String out() {
        return read("out");
    }

    /** Standard error so far, which is where a worker logs. */
    public String log() {
        return read("err");
    }

    public Output awaitExit() {
        process.onExit()
                .completeOnTimeout(process, LONGEST_RUN.toSeconds(), TimeUnit.SECONDS)
                .join();
        assertThat(process.isAlive()).as("%s still runs", id).isFalse();
        return new Output(process.exitValue(), out(), log());
    }

    /** SIGTERM. Returns once the process is gone. */
    public Output terminate() {
        process.destroy();
        return awaitExit();
    }

    /** SIGKILL. Returns once the process is gone. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** SIGSTOP: like a long pause of the collector, or a suspended machine. */
    public void freeze() {
        signal("STOP");
    }

    public void thaw() {
        signal("CONT");
    }

    /** Through the shell's own kill, since small images have no such program. */
    private void signal(String name) {
        assertThat(process.isAlive()).as("%s runs", id).isTrue();
        try {
            Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
            assertThat(kill.onExit().join().exitValue()).as("kill -" + name).isZero();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String read(String name) {
        try {
            // Not readString, which throws on a character that is only half written.
            return new String(Files.readAllBytes(directory.resolve(name)), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
