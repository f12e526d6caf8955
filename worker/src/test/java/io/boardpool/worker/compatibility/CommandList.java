package io.boardpool.worker.compatibility;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** The promised commands, with their arguments, flags, variables and defaults, as lines of the {@link Surface}. */
final class CommandList {
    private static final Set<String> NOT_PROMISED = Set.of("demo", "practice-board");

    private CommandList() {}

    static List<String> lines() throws Exception {
        // Each variable holds its own name, so the value that a flag is given shows which one it reads.
        Map<String, String> environment = new HashMap<>();
        CommandLine run = PoolAccess.commandLine(Map.of()).getSubcommands().get("run");
        for (OptionSpec flag : run.getCommandSpec().options()) {
            String variable = "BOARDPOOL_"
                    + flag.longestName().substring(2).replace('-', '_').toUpperCase(Locale.ROOT);
            environment.put(variable, variable);
        }
        return lines(PoolAccess.commandLine(environment));
    }

    private static List<String> lines(CommandLine command) throws Exception {
        String name = command.getCommandSpec().qualifiedName();
        List<String> lines = new ArrayList<>(List.of(name));
        command.getCommandSpec()
                .positionalParameters()
                .forEach(argument -> lines.add(name + " argument " + argument.index() + " arity " + argument.arity()));
        for (OptionSpec flag : command.getCommandSpec().options()) {
            String variable = command.getDefaultValueProvider().defaultValue(flag);
            String facts = (flag.arity().min() > 0 ? "=VALUE" : "")
                    + (flag.required() ? " required" : "")
                    + (variable == null ? "" : " $" + variable)
                    + (flag.defaultValue() == null ? "" : " default " + flag.defaultValue());
            Stream.of(flag.names()).forEach(spelling -> lines.add(name + " " + spelling + facts));
        }
        for (CommandLine subcommand : command.getSubcommands().values()) {
            if (!NOT_PROMISED.contains(subcommand.getCommandName())) {
                lines.addAll(lines(subcommand));
            }
        }
        return lines;
    }
}
