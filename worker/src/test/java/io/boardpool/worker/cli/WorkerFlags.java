package io.boardpool.worker.cli;

import io.boardpool.worker.run.WorkerSettings;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;

/** Lets tests in other packages set a worker up as a user does. */
public final class WorkerFlags {
    private WorkerFlags() {}

    /** Of a flag that is given twice, the later counts. */
    public static WorkerSettings parse(List<String> flags) {
        RunOptions options = new RunOptions();
        CommandLine command = new CommandLine(options).setOverwrittenOptionsAllowed(true);
        Values.register(command);
        command.parseArgs(flags.toArray(String[]::new));
        return options.settings(Map.of());
    }
}
