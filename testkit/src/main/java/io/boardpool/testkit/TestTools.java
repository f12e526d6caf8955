package io.boardpool.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Other makers' programs, which {@code .ci/tools} finds or fetches. One that cannot be had fails the test. */
public final class TestTools {
    private TestTools() {}

    public static Path find(String tool) throws IOException, InterruptedException {
        Path launcher = Path.of(System.getProperty("boardpool.launcher", "../boardpool"));
        return Path.of(
                run(new ProcessBuilder(launcher.resolveSibling(".ci/tools").toString(), tool)));
    }

    /** Saves a script below a directory, where it can import Octokit. Returns the command that runs it. */
    public static List<String> octokitCommand(Path directory, String script) throws IOException, InterruptedException {
        Path home = Files.createDirectory(directory.resolve("octokit"));
        Files.createSymbolicLink(home.resolve("node_modules"), find("octokit").resolve("node_modules"));
        return List.of(
                find("node").toString(),
                Files.writeString(home.resolve("script.mjs"), script).toString());
    }

    /** Runs a command that must succeed, and returns what it printed. */
    public static String run(ProcessBuilder command) throws IOException, InterruptedException {
        Path out = Files.createTempFile("boardpool-tool-", ".out");
        Path err = Files.createTempFile("boardpool-tool-", ".err");
        Process process =
                command.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
        try {
            boolean succeeded = process.waitFor(10, TimeUnit.MINUTES) && process.exitValue() == 0;
            String printed = Files.readString(out, UTF_8);
            assertThat(succeeded)
                    .as("%s printed: %s%s", command.command(), printed, Files.readString(err, UTF_8))
                    .isTrue();
            return printed.strip();
        } finally {
            process.destroyForcibly();
            Files.delete(out);
            Files.delete(err);
        }
    }
}
