package io.boardpool.local.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Text;
import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.FileUtils;

/** Finds and runs other programs. */
final class Shell {
    private Shell() {}

    /** The directories of a PATH. Relative ones are left out: they mean something else in each working directory. */
    static List<Path> directories(String path) {
        return Arrays.stream(path.split(File.pathSeparator, -1))
                .map(Path::of)
                .filter(Path::isAbsolute)
                .toList();
    }

    static List<Path> path() {
        return directories(Objects.requireNonNullElse(System.getenv("PATH"), ""));
    }

    static Optional<Path> find(String program, List<Path> directories) {
        return directories.stream()
                .map(directory -> directory.resolve(program))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    static String run(Duration limit, String... command) throws IOException {
        return run(limit, new ProcessBuilder(command));
    }

    /** Returns what the program printed, or throws with its last line if it failed or took too long. */
    static String run(Duration limit, ProcessBuilder builder) throws IOException {
        String name = builder.command().get(0);
        // A file and not a pipe, which a daemon that the program leaves behind could hold open.
        Path output = Files.createTempFile("boardpool-", ".out");
        try {
            Process process = builder.redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start();
            try {
                process.getOutputStream().close();
                if (!process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
                    throw new IOException(name + " did not finish in " + limit.toSeconds() + " s");
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("interrupted while waiting for " + name);
            } finally {
                if (process.isAlive()) {
                    process.descendants().forEach(ProcessHandle::destroy);
                    process.destroyForcibly();
                }
            }
            if (process.exitValue() != 0) {
                throw new IOException(name + " failed: " + endOfLog(output));
            }
            return FileUtils.readFileToString(output.toFile(), UTF_8);
        } finally {
            Files.deleteIfExists(output);
        }
    }

    /** The end of a log as one line. Two lines of it, because Redis names a bad setting one line above its error. */
    static String endOfLog(Path log) {
        try {
            List<String> lines = FileUtils.readFileToString(log.toFile(), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank())
                    .toList();
            String end = String.join(" ", lines.subList(Math.max(0, lines.size() - 2), lines.size()));
            return end.isEmpty() ? "no output" : Text.printable(end, 400);
        } catch (IOException e) {
            return "no output";
        }
    }

    /** The word as it must be typed into a POSIX shell. */
    static String quote(String word) {
        return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
