package io.boardpool.worker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Runs commands in this JVM as a person types them, and keeps what the last one printed. */
final class Terminal {
    final Map<String, String> environment = new HashMap<>();

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    /** The command's words are separated by single spaces. {@code quoted} are further ones, which may hold spaces. */
    int execute(String command, String... quoted) {
        out.getBuffer().setLength(0);
        err.getBuffer().setLength(0);
        return Main.commands(environment)
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(Stream.concat(Stream.of(command.split(" ", -1)), Stream.of(quoted))
                        .toArray(String[]::new));
    }

    /** The standard output of a command that must succeed. */
    String output(String command, String... quoted) {
        assertThat(execute(command, quoted)).as(() -> command + ": " + err).isZero();
        return out();
    }

    String out() {
        return out.toString();
    }

    String err() {
        return err.toString();
    }

    void assertRefused(String command, String advice) {
        assertThat(execute(command)).isEqualTo(2);
        assertOneErrorLine(advice);
    }

    void assertOneErrorLine(String advice) {
        assertThat(err()).hasLineCount(1).startsWith("boardpool: ").contains(advice);
        assertThat(out()).isEmpty();
    }
}
