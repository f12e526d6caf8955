package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A program that uses the pool, such as an example. It inherits no proxy, token or address from the test's environment. */
final class ClientProcess implements AutoCloseable {
    private static final Set<String> INHERITED = Set.of("PATH", "HOME");

    private final Path output;
    private final Process process;
    private final Thread hook = new Thread(this::kill);

    /** It runs in {@code directory}, which also gets a file with both of its output streams. */
    ClientProcess(Path directory, Map<String, String> environment, List<String> command) throws IOException {
        output = Files.createTempFile(directory, "client-", ".out");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.environment().keySet().retainAll(INHERITED);
        builder.environment().putAll(environment);
        process = builder.start();
        Runtime.getRuntime().addShutdownHook(hook);
    }

    static String example(String file) {
        return Path.of("../examples", file).toAbsolutePath().normalize().toString();
    }

    void type(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    String printed() {
        try {
            // Not readString, which throws on a character that is only half written.
            return new String(Files.readAllBytes(output), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The lines that have this text, among those that are complete. */
    List<String> linesWith(String text) {
        String all = printed();
        return all.substring(0, all.lastIndexOf('\n') + 1)
                .lines()
                .filter(line -> line.contains(text))
                .toList();
    }

    String awaitLine(String text) {
        return awaitLine(text, 1);
    }

    /** Waits for the line that is the {@code count}th with this text. Fails at once if the program has ended. */
    String awaitLine(String text, int count) {
        eventually()
                .failFast(this::assertAlive)
                .untilAsserted(() -> assertThat(linesWith(text))
                        .as("lines with '%s' in: %s", text, printed())
                        .hasSizeGreaterThanOrEqualTo(count));
        return linesWith(text).get(count - 1);
    }

    void assertAlive() {
        assertThat(process.isAlive())
                .as(() -> "still runs, after printing: " + printed())
                .isTrue();
    }

    int awaitExit() {
        eventually("the program to end").until(() -> !process.isAlive());
        return process.exitValue();
    }

    /** SIGKILL, also for its children. */
    void kill() {
        List<ProcessHandle> children = process.isAlive() ? process.descendants().toList() : List.of();
        process.destroyForcibly().onExit().join();
        children.forEach(ProcessHandle::destroyForcibly);
    }

    @Override
    public void close() {
        kill();
        Runtime.getRuntime().removeShutdownHook(hook);
    }
}
