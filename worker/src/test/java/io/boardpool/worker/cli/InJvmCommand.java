package io.boardpool.worker.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine;

/**
 * A command that a test in another package has run.
 *
 * @param output standard output and standard error together
 */
public record InJvmCommand(int exitCode, String output) {

    /** The words are separated by single spaces. */
    public static InJvmCommand run(String redisUri, String words) {
        StringWriter output = new StringWriter();
        int exitCode = Main.commands(Map.of())
                .setOut(new PrintWriter(output, true))
                .setErr(new PrintWriter(output, true))
                .execute((words + " --redis " + redisUri).split(" ", -1));
        return new InJvmCommand(exitCode, output.toString());
    }

    /** Every command and subcommand, as it is typed: {@code outbox}, {@code outbox retry}. */
    public static List<String> names() {
        return below(Main.commands(Map.of())).toList();
    }

    private static Stream<String> below(CommandLine parent) {
        return parent.getSubcommands().entrySet().stream()
                .flatMap(command -> Stream.concat(
                        Stream.of(command.getKey()),
                        below(command.getValue()).map(sub -> command.getKey() + " " + sub)));
    }
}
