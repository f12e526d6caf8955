package io.boardpool.worker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static picocli.CommandLine.ScopeType.INHERIT;

import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.maintenance.MaintenanceRefusedException;
import io.boardpool.coordinator.membership.JoinRefusedException;
import io.boardpool.coordinator.redis.RedisRefusedException;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.local.redis.NoRedisException;
import io.boardpool.worker.config.ConfigException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.logging.LogManager;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The entry point, and the list of commands. */
@Command(
        name = "boardpool",
        description = "Makes many agents one polite client of an issue tracker, a forum or any API.",
        versionProvider = Version.class,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 100,
        scope = INHERIT,
        subcommands = {
            RunCommand.class,
            StatusCommand.class,
            PauseCommand.class,
            ResumeCommand.class,
            TailCommand.class,
            ThreadsCommand.class,
            ShowCommand.class,
            PostCommand.class,
            OutboxCommand.class,
            AgentsCommand.class,
            TokenCommand.class,
            SecretsCommand.class,
            MoveCommand.class,
            RemoveCommand.class,
            ProfileCommand.class,
            DoctorCommand.class,
            PracticeBoardCommand.class,
            DemoCommand.class
        })
public final class Main {
    // Picocli's standard help options name themselves through variables, which are off so that "${" stays text.
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            order = Integer.MAX_VALUE - 1,
            scope = INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            order = Integer.MAX_VALUE,
            scope = INHERIT,
            description = "Show the version.")
    boolean version;

    private Main() {}

    public static void main(String[] args) {
        // Under a locale that is not UTF-8, Java has already replaced what it could not decode.
        if (Stream.of(args).anyMatch(arg -> arg.contains("\uFFFD"))) {
            System.err.println(
                    "boardpool: An argument is not in this locale's encoding. Set LC_ALL=C.UTF-8, or use --file.");
            System.exit(2);
        }
        // As logback.xml does for the other libraries. Lucene logs this way, with advice on each JDK after 17.
        LogManager.getLogManager().reset();
        System.exit(commands(System.getenv())
                .setOut(utf8(FileDescriptor.out))
                .setErr(utf8(FileDescriptor.err))
                .execute(args));
    }

    /** The settings that {@code boardpool run} would have with these flags. Nothing is started. */
    public static SettingsFiles workerSettings(Map<String, String> environment, List<String> flags) {
        return parseRun(environment, flags).settings(environment);
    }

    static RunCommand parseRun(Map<String, String> environment, List<String> flags) {
        CommandLine commands = commands(environment);
        commands.parseArgs(Stream.concat(Stream.of("run"), flags.stream()).toArray(String[]::new));
        return requireNonNull(commands.getSubcommands().get("run")).getCommand();
    }

    static CommandLine commands(Map<String, String> environment) {
        CommandLine commands = new CommandLine(new Main());
        Values.register(commands);
        commands.getCommandSpec()
                .usageMessage()
                .footer("", "In a checkout of the sources, the launcher also has: test, chaos, bench.");
        CommandSpec run = requireNonNull(commands.getSubcommands().get("run")).getCommandSpec();
        return commands.setExpandAtFiles(false)
                .setInterpolateVariables(false)
                .setOverwrittenOptionsAllowed(true)
                .setDefaultValueProvider(new EnvironmentDefaults(environment, run))
                .setParameterExceptionHandler(
                        (mistake, args) -> fail(mistake.getCommandLine(), explain(mistake, args), 2))
                .setExecutionExceptionHandler((failure, command, parsed) -> report(failure, command));
    }

    /** Returns the exit code. Any other exception is a bug, and keeps its stack trace. */
    private static int report(Exception failure, CommandLine command) throws Exception {
        String message = String.valueOf(failure.getMessage());
        if (failure instanceof UsageException
                || failure instanceof ConfigException
                || failure instanceof JoinRefusedException
                || failure instanceof MaintenanceRefusedException) {
            return fail(command, message, 2);
        }
        if (failure instanceof RedisRefusedException) {
            return fail(command, message + ".", 1);
        }
        if (failure instanceof RedisUnavailableException) {
            boolean badLogin = message.contains("WRONGPASS") || message.contains("NOAUTH");
            String advice = badLogin ? "Check the user and the password." : "Start a worker, or check --redis.";
            return fail(command, message + ". " + advice, 1);
        }
        if (failure instanceof NoRedisException) {
            return fail(command, message, 1);
        }
        throw failure;
    }

    private static String explain(ParameterException mistake, String[] args) {
        String message = String.valueOf(mistake.getMessage());
        String help = mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help";
        if (mistake instanceof CommandLine.UnmatchedArgumentException unknown) {
            // A stray argument may be a URI with a password, so only a plain word is repeated.
            String word = unknown.getUnmatched().get(0).split("=", -1)[0];
            if (word.startsWith("-") && !word.matches("--?[\\w-]+")) {
                return "An argument starts with '-' and is no flag. If it is text, put -- before it.";
            }
            String what = word.matches("[\\w-]{1,40}") ? "'" + word + "'" : "An argument";
            List<String> near = unknown.getSuggestions();
            return what + " is not known here. " + (near.isEmpty() ? "" : "Try " + String.join(" or ", near) + ". ")
                    + "See " + help + ".";
        }
        if (mistake.getArgSpec() instanceof OptionSpec option && message.startsWith("Invalid value")) {
            boolean typed = Stream.of(args).anyMatch(arg -> arg.split("=", -1)[0].equals(option.longestName()));
            String name = typed ? option.longestName() : EnvironmentDefaults.variable(option);
            return name + " is " + message.substring(message.indexOf(": ") + 2);
        }
        // Picocli quotes the argument that it met instead, which again may hold a password.
        String line = message.replaceFirst(" but found .*", "");
        return line.endsWith(".") ? line : line + ". See " + help + ".";
    }

    private static int fail(CommandLine command, String line, int exitCode) {
        command.getErr().println("boardpool: " + Text.printable(line, 600));
        return exitCode;
    }

    /** Not through System.out, which hides a closed pipe and follows the locale. */
    private static PrintWriter utf8(FileDescriptor descriptor) {
        return new PrintWriter(new FileOutputStream(descriptor), true, UTF_8);
    }
}
