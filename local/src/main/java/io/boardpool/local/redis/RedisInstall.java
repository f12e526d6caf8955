package io.boardpool.local.redis;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Redis or Valkey, 7.0 or newer, that runs on this machine. */
public final class RedisInstall extends RedisProgram {
    private static final Pattern MAJOR_VERSION = Pattern.compile("\\bv=(\\d{1,4})\\.");
    private static final int OLDEST_MAJOR = 7;

    private final Path server;

    private RedisInstall(Path server) {
        this.server = server;
    }

    /** The first {@code redis-server} or {@code valkey-server} on the PATH that is new enough. */
    public static Optional<RedisInstall> onPath() {
        return in(Shell.path());
    }

    /**
     * The one on the PATH, else the distribution's package, else Homebrew's. The first call may download it.
     *
     * @throws NoRedisException if none can be found or installed
     */
    public static RedisInstall obtain() {
        return onPath().orElseGet(RedisInstall::fromPackages);
    }

    private static RedisInstall fromPackages() {
        String failure = "";
        for (Source source : List.<Source>of(DebianPackage.inUserCache()::obtain, Homebrew::obtain)) {
            try {
                Optional<RedisInstall> install = source.obtain();
                if (install.isPresent()) {
                    return install.get();
                }
            } catch (IOException e) {
                failure = " (" + e.getMessage() + ")";
            }
        }
        throw new NoRedisException("Found no Redis 7.0 or newer" + failure
                + ". Install redis-server or valkey-server (apt install redis-server, dnf install valkey,"
                + " brew install redis), or start Docker.");
    }

    static Optional<RedisInstall> in(List<Path> directories) {
        return directories.stream()
                .flatMap(directory -> Stream.of("redis-server", "valkey-server")
                        .flatMap(name -> Shell.find(name, List.of(directory)).stream()))
                .filter(RedisInstall::isNewEnough)
                .findFirst()
                .map(RedisInstall::new);
    }

    private static boolean isNewEnough(Path server) {
        try {
            Matcher version = MAJOR_VERSION.matcher(Shell.run(Duration.ofSeconds(10), server.toString(), "--version"));
            return version.find() && Integer.parseInt(version.group(1)) >= OLDEST_MAJOR;
        } catch (IOException e) {
            return false;
        }
    }

    /** Starts the server. Append its arguments. */
    public List<String> serverCommand() {
        return List.of(server.toString());
    }

    /** Runs the matching client when typed into a shell. Append {@code -p PORT}. */
    public String cliCommand() {
        String name = server.endsWith("valkey-server") ? "valkey-cli" : "redis-cli";
        Path cli = server.resolveSibling(name);
        boolean nameIsEnough = Shell.find(name, Shell.path()).equals(Optional.of(cli));
        return nameIsEnough || !cli.toFile().canExecute() ? name : Shell.quote(cli.toString());
    }

    @Override
    String cliCommand(int port) {
        return cliCommand() + " -p " + port;
    }

    @Override
    List<String> startCommand(Path directory, int port, boolean detach, List<String> arguments) {
        List<String> command = new ArrayList<>(serverCommand());
        command.addAll(List.of("--bind", "127.0.0.1", "--port", String.valueOf(port), "--dir", directory.toString()));
        command.addAll(arguments);
        if (detach) {
            // As a daemon Redis takes a session of its own. By default it would put its pid file under /var/run.
            command.addAll(List.of("--daemonize", "yes", "--pidfile", "redis.pid"));
        }
        return command;
    }

    /** Empty where this kind of package does not exist; throws where it exists but could not be installed. */
    private interface Source {
        Optional<RedisInstall> obtain() throws IOException;
    }
}
