package io.boardpool.lab;

import io.boardpool.lab.bench.Bench;
import io.boardpool.lab.chaos.ChaosCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point of the lab's jar. */
@Command(
        name = "boardpool",
        subcommands = {ChaosCommand.class, Bench.class})
public final class Lab {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    public static void main(String[] args) {
        System.exit(new CommandLine(new Lab()).execute(args));
    }
}
