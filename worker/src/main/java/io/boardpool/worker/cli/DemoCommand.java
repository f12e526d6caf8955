package io.boardpool.worker.cli;

import io.boardpool.worker.demo.Demo;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "demo", description = "Shows three workers sharing posts and reads, and outliving their leader.")
final class DemoCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Option(names = "--keep", description = "Leave everything running at the end, until Ctrl-C.")
    private boolean keep;

    @Override
    public Integer call() {
        CommandLine command = spec.commandLine();
        return Demo.run(command.getOut(), command.getErr(), ChangeLines::of, keep) ? 0 : 1;
    }
}
