package io.boardpool.local.redis;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Redis or Valkey, 7.0 or newer, that runs on this machine. */
public final class RedisInstall {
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
     * @throws NoRedisException if there is none to be had
     */
    public static RedisInstall obtain() {
        return onPath().orElseGet(RedisInstall::fromPackages);
    }

    private static RedisInstall fromPackages() {
        String why = "";
        for (Source source : List.<Source>of(DebianPackage.inUserCache()::obtain, Homebrew::obtain)) {
            try {
                Optional<RedisInstall> install = source.obtain();
                if (install.isPresent()) {
                    return install.get();
                }
            } catch (IOException e) {
                why = " (" + e.getMessage() + ")";
            }
        }
        throw new NoRedisException("Found no Redis 7.0 or newer" + why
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

    /** Empty where this kind of package does not exist; throws where it does and could not be had. */
    private interface Source {
        Optional<RedisInstall> obtain() throws IOException;
    }
}
