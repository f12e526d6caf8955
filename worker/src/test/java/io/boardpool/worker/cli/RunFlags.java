package io.boardpool.worker.cli;

import io.boardpool.worker.run.WorkerSettings;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine;

/** Lets tests in other packages make a worker's settings as {@code boardpool run} does. */
public final class RunFlags {
    private RunFlags() {}

    /** Of two equal flags, the later wins. Nothing is started. */
    public static WorkerSettings parse(Map<String, String> environment, List<String> flags) {
        CommandLine commands = Main.commands(environment);
        commands.parseArgs(Stream.concat(Stream.of("run"), flags.stream()).toArray(String[]::new));
        CommandLine run = commands.getSubcommands().get("run");
        return ((RunOptions) run.getCommandSpec().mixins().get("options").userObject()).settings(environment);
    }
}
