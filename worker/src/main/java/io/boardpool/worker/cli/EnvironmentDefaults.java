package io.boardpool.worker.cli;

import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Lets {@code BOARDPOOL_READ_GAP} stand for {@code --read-gap}, for the flags of {@code run} wherever they appear. */
record EnvironmentDefaults(Map<String, String> environment, CommandSpec run)
        implements CommandLine.IDefaultValueProvider {

    @Override
    public @Nullable String defaultValue(CommandLine.Model.ArgSpec argument) {
        if (!(argument instanceof OptionSpec option) || option.usageHelp() || option.versionHelp()) {
            return null;
        }
        // The practice board's limits and address are its own, though their flags are spelled like the pool's.
        if (run.findOption(option.longestName()) == null
                || option.command().userObject() instanceof PracticeBoardCommand) {
            return null;
        }
        String value = environment.get(variable(option));
        return value == null || value.isEmpty() ? null : value;
    }

    /** Whether the user gave the flag, to this command or one below it, or its variable. */
    static boolean isGiven(CommandSpec command, String flag) {
        for (CommandLine.ParseResult parsed = command.commandLine().getParseResult();
                parsed != null;
                parsed = parsed.subcommand()) {
            if (parsed.hasMatchedOption(flag)) {
                return true;
            }
        }
        return command.defaultValueProvider() instanceof EnvironmentDefaults variables
                && variables.defaultValue(command.findOption(flag)) != null;
    }

    static String variable(OptionSpec option) {
        return "BOARDPOOL_"
                + option.longestName().substring(2).replace('-', '_').toUpperCase(Locale.ROOT);
    }
}
