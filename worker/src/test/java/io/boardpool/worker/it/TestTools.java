package io.boardpool.worker.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Other makers' programs, which {@code .ci/tools} finds or fetches. One that cannot be had fails the test. */
final class TestTools {
    private TestTools() {}

    static Path find(String tool) throws IOException, InterruptedException {
        return Path.of(run(new ProcessBuilder("../.ci/tools", tool)));
    }

    /** Runs a command that must succeed, and returns what it printed. */
    static String run(ProcessBuilder command) throws IOException, InterruptedException {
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
