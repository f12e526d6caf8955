package io.boardpool.worker.cli;

import static io.boardpool.worker.cli.UsageException.require;

import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.secrets.Secret;
import io.boardpool.coordinator.secrets.Secrets;
import io.boardpool.worker.state.StateDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "secrets", description = "Lists the agents whose secret the pool holds.")
final class SecretsCommand extends PoolCommand implements Runnable {
    private static final String ROW = "%-20s  %-8s  %s%n";

    @Override
    public void run() {
        try (BoardRedis redis = pool.open()) {
            list(storedSecrets(redis));
        }
    }

    private void list(List<Secret> all) {
        if (all.isEmpty()) {
            out().println("The pool holds no secrets.");
            return;
        }
        out().printf(ROW, "SINCE", "SOURCE", "AGENT");
        for (Secret secret : all) {
            Instant since = Instant.ofEpochMilli(secret.sinceMs()).truncatedTo(ChronoUnit.SECONDS);
            out().printf(ROW, since, Text.printable(secret.source(), 8), Text.printable(secret.agent(), 128));
        }
    }

    @Command(name = "import", description = "Stores secrets from a JSON object of the form {\"AGENT\": \"SECRET\"}.")
    void importSecrets(
            @Parameters(paramLabel = "FILE", defaultValue = "-", description = "Default: standard input.") Path file,
            @Option(names = "--replace", description = "Replace secrets that the pool already holds.")
                    boolean replace) {
        // What was typed here by mistake may be a secret, so it is not repeated.
        require(
                file.equals(TextInput.STANDARD_INPUT) || Files.exists(file),
                "There is no such file. Secrets come from a file or standard input, never from an argument.");
        List<Secret> secrets = SecretsFile.parse(file, TextInput.read(file), replace ? "replaced" : "imported");
        try (BoardRedis redis = pool.open()) {
            List<String> kept = new Secrets(redis).put(secrets, replace ? Secrets.Rule.ALWAYS : Secrets.Rule.IF_ABSENT);
            List<Secret> stored = secrets.stream()
                    .filter(secret -> !kept.contains(secret.agent()))
                    .toList();
            record(redis, replace ? "secrets replace" : "secrets import", stored);
            warnUnlessHasRun(redis);
            out().println("Imported " + stored.size() + " of " + secrets.size() + ".");
            require(
                    kept.isEmpty(),
                    "The pool keeps the other secret that it holds for " + String.join(", ", kept)
                            + ". To replace it, export it first and then use --replace.");
        }
    }

    @Command(name = "export", description = "Writes all secrets, as import and --secrets-file read them.")
    void exportSecrets(
            @Parameters(paramLabel = "FILE", description = "A new file, made with mode 0600; - for standard output.")
                    Path file) {
        try (BoardRedis redis = pool.open()) {
            List<Secret> all = storedSecrets(redis);
            write(all, file);
            record(redis, "secrets export", all);
        }
    }

    private void write(List<Secret> all, Path file) {
        if (file.equals(TextInput.STANDARD_INPUT)) {
            out().println(SecretsFile.write(all));
            return;
        }
        require(!Files.exists(file), file + " exists, and may hold the only copy of a secret. Name a new file.");
        try {
            StateDirectory.writeAtomically(file, SecretsFile.write(all));
        } catch (IOException e) {
            throw new UsageException("Cannot write " + file + ". Check that its directory exists and is writable.");
        }
        out().println("Exported " + all.size() + (all.size() == 1 ? " secret" : " secrets") + " to " + file + ".");
    }

    private static List<Secret> storedSecrets(BoardRedis redis) {
        List<Secret> all = new Secrets(redis).all();
        if (all.isEmpty()) {
            requireHasRun(redis);
        }
        return all;
    }

    /** Only the agents' names are recorded. */
    private static void record(BoardRedis redis, String action, List<Secret> secrets) {
        if (!secrets.isEmpty()) {
            String agents =
                    String.join(", ", secrets.stream().map(Secret::agent).toList());
            operator(redis).record(action, agents, secrets.size() + " in all");
        }
    }
}
