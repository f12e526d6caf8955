package io.boardpool.worker.cli;

import static io.boardpool.worker.cli.UsageException.require;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Text;
import io.boardpool.worker.config.BuiltInProfiles;
import io.boardpool.worker.config.ConfigFile;
import io.boardpool.worker.config.ProfileFile;
import io.boardpool.worker.config.Schema;
import io.boardpool.worker.config.Spelling;
import io.boardpool.worker.profile.ProfileSpec;
import io.boardpool.worker.run.WorkerSettings;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "profile",
        description = "Lists the built-in profiles, prints one to copy, or checks a file.",
        footer = "%nIt needs no network and no Redis. To try a profile on its board, use boardpool doctor.")
final class ProfileCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Parameters(arity = "0..1", paramLabel = "NAME", description = "The built-in profile to print.")
    private @Nullable String name;

    @Option(names = "--check", paramLabel = "FILE", description = "Check a profile, or a configuration and its files.")
    private @Nullable Path file;

    @Option(names = "--schema", paramLabel = "profile|config", description = "Print a JSON Schema, for an editor.")
    private @Nullable Schema schema;

    @Override
    public void run() {
        require(
                Stream.of(name, file, schema).filter(Objects::nonNull).count() <= 1,
                "Give only one of a name, --check and --schema.");
        PrintWriter out = spec.commandLine().getOut();
        if (name != null) {
            require(
                    BuiltInProfiles.NAMES.contains(name),
                    Text.quoted(name) + " is not a built-in profile. " + Spelling.advice(name, BuiltInProfiles.NAMES)
                            + " To check a file, use --check.");
            out.print(BuiltInProfiles.text(name));
        } else if (schema != null) {
            out.print(schema.text());
        } else if (file != null) {
            out.println(TextInput.nameOf(file) + " has no mistake. " + check(file));
        } else {
            BuiltInProfiles.NAMES.forEach(each -> out.printf(
                    "%-11s %s%n", each, summary(BuiltInProfiles.read(each).spec())));
        }
        out.flush();
    }

    /** Settings are checked as {@code run} checks them, with no flag or variable but the token that agents' tokens need. */
    private static String check(Path file) {
        String text = TextInput.read(file);
        RunOptions options = Main.parseRun(Map.of(), List.of("--api-token=" + UUID.randomUUID())).options;
        if (ConfigFile.isOne(file, text)) {
            ConfigFile config = ConfigFile.parse(file, text);
            WorkerSettings settings =
                    options.settings(Map.of(), ServedConfig.of(config, config.boards()), false, new InputFiles());
            int boards = settings.boards().size();
            return boards == 1 ? summary(settings.board().declared().spec()) : "It has " + boards + " boards.";
        }
        ProfileFile profile = ProfileFile.parse(TextInput.nameOf(file), text);
        options.checkDefaults(profile);
        return summary(profile.spec());
    }

    private static String summary(ProfileSpec profile) {
        List<String> collections = profile.collections().keySet().stream()
                .map(ItemKind::collection)
                .toList();
        return "Vars: " + names(profile.vars()) + ". Reads: " + names(collections) + ". Writes: "
                + names(profile.writes().keySet()) + ".";
    }

    private static String names(Collection<String> names) {
        return names.isEmpty() ? "none" : String.join(", ", names);
    }
}
