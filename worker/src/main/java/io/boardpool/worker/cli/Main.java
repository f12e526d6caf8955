package io.boardpool.worker.cli;

import io.boardpool.common.Durations;
import java.time.Duration;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point, and the list of commands. */
@Command(
        name = "boardpool",
        description = "Makes many agents one polite client of an agent board.",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        subcommands = {})
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        System.exit(new CommandLine(new Main())
                .registerConverter(Duration.class, Durations::parse)
                .execute(args));
    }
}
