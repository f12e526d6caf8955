package io.boardpool.worker.cli;

import static io.boardpool.worker.cli.UsageException.require;
import static picocli.CommandLine.ScopeType.INHERIT;

import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.membership.Membership;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisAddress;
import io.boardpool.local.redis.EmbeddedRedis;
import io.boardpool.local.redis.Loopback;
import io.boardpool.worker.config.BoardConfig;
import io.boardpool.worker.config.ConfigFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flags that say which pool a command is about. */
final class PoolOptions {
    @Option(
            names = "--redis",
            scope = INHERIT,
            paramLabel = "URI",
            description = "redis://, redis-sentinel:// or redis-cluster://, each also as rediss for TLS."
                    + " Default: the embedded Redis of this machine.")
    private @Nullable RedisAddress redis;

    @Option(
            names = "--name",
            scope = INHERIT,
            defaultValue = "main",
            description = "Names the board in keys and routes, or picks one of --config. Default: main.")
    private String name;

    @Option(
            names = "--config",
            scope = INHERIT,
            paramLabel = "FILE",
            description = "A YAML file with the boards' names and settings. It wins over flags.")
    private @Nullable Path configFile;

    @Option(
            names = "--embedded-port",
            scope = INHERIT,
            paramLabel = "PORT",
            defaultValue = "" + EmbeddedRedis.DEFAULT_PORT,
            description = "The embedded Redis's port. Each port is a budget of its own. Default: "
                    + EmbeddedRedis.DEFAULT_PORT + ".")
    private int embeddedPort;

    @Option(
            names = "--redis-password-file",
            paramLabel = "FILE",
            scope = INHERIT,
            description = "The password for --redis, which then names at most the user: redis://USER@HOST.")
    private @Nullable Path passwordFile;

    @Option(
            names = "--redis-ca-file",
            paramLabel = "FILE",
            scope = INHERIT,
            description = "A private certificate authority for rediss://, in PEM form.")
    private @Nullable Path caFile;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    private @Nullable ConfigFile config;

    boolean isEmbedded() {
        return redis == null;
    }

    int embeddedPort() {
        require(embeddedPort > 0 && embeddedPort < 65536, "--embedded-port is " + embeddedPort + ". Use 1 to 65535.");
        return embeddedPort;
    }

    /** For a command that does not join the pool. It refuses data of another format. */
    BoardRedis open() {
        BoardRedis opened = openLazily();
        try {
            Membership.checkFormat(opened);
        } catch (RuntimeException e) {
            opened.close();
            throw e;
        }
        return opened;
    }

    /** Connects on first use. */
    BoardRedis openLazily() {
        String board = board();
        return BoardRedis.connect(address(), board);
    }

    /** The name of the one board that the command is about. */
    String board() {
        return config().map(BoardConfig::name).orElseGet(this::name);
    }

    /** The value of {@code --name}, or its default. */
    String name() {
        return UsageException.parsing("--name is ", () -> Key.checkName(name));
    }

    boolean isNamed() {
        return EnvironmentDefaults.isGiven(command, "--name");
    }

    /** The one board of the configuration that the command is about. Empty without a configuration. */
    Optional<BoardConfig> config() {
        return configFile().map(file -> {
            List<BoardConfig> chosen = chosenIn(file);
            require(
                    chosen.size() == 1,
                    file.path() + " has " + chosen.size() + " boards. Choose one with --name: " + namesIn(file) + ".");
            return chosen.get(0);
        });
    }

    /** Read once, since it may be a pipe. */
    Optional<ConfigFile> configFile() {
        if (config == null && configFile != null) {
            config = ConfigFile.parse(configFile, TextInput.read(configFile));
        }
        return Optional.ofNullable(config);
    }

    /** What a worker is to serve, by name. Without a configuration that is the one board of the flags. */
    ServedConfig served(InputFiles inputs) {
        if (configFile == null) {
            return ServedConfig.withoutAgents(name(), Optional.empty());
        }
        ConfigFile file = ConfigFile.parse(configFile, inputs.read(configFile));
        return ServedConfig.of(file, chosenIn(file));
    }

    /** The board of {@code --name}, or without that flag all of them. */
    List<BoardConfig> chosenIn(ConfigFile file) {
        if (!isNamed()) {
            return file.boards();
        }
        return List.of(file.board(name)
                .orElseThrow(() -> new UsageException("--name is " + Text.quoted(name) + ", but " + file.path()
                        + " has no such board. Use one of its names, or none: " + namesIn(file) + ".")));
    }

    private static String namesIn(ConfigFile file) {
        return Text.printable(String.join(", ", file.names()), 200);
    }

    RedisAddress address() {
        if (redis == null) {
            require(
                    passwordFile == null && caFile == null,
                    "--redis is missing, and the embedded Redis takes no password or certificate.");
            return RedisAddress.parse(Loopback.uri(embeddedPort()));
        }
        RedisAddress address = passwordFile == null ? redis : redis.withPassword(passwordIn(passwordFile));
        return caFile == null ? address : TextInput.parse("--redis-ca-file", caFile, address::withAuthorities);
    }

    /** A Kubernetes Secret may change the file. A pipe can be read only once. */
    private static Supplier<String> passwordIn(Path file) {
        String first = readPassword(file);
        return () -> Files.isRegularFile(file) ? readPassword(file) : first;
    }

    private static String readPassword(Path file) {
        String password = TextInput.read(file);
        require(
                !password.isEmpty() && !password.contains("\n"),
                "--redis-password-file must hold one line: the password.");
        return password;
    }
}
