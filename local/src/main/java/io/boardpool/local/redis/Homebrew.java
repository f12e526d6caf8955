package io.boardpool.local.redis;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Homebrew's Redis, linked or not. It is installed if it is missing, and never registered as a service. */
final class Homebrew {
    private static final List<Path> USUAL_PLACES =
            Shell.directories("/opt/homebrew/bin:/usr/local/bin:/home/linuxbrew/.linuxbrew/bin");

    private Homebrew() {}

    static Optional<RedisInstall> obtain() throws IOException {
        Optional<Path> brew = Shell.find("brew", Shell.path()).or(() -> Shell.find("brew", USUAL_PLACES));
        if (brew.isEmpty()) {
            return Optional.empty();
        }
        List<Path> directories = Stream.of("redis", "valkey")
                .map(formula ->
                        brew.get().resolveSibling("../opt/" + formula + "/bin").normalize())
                .toList();
        Optional<RedisInstall> installed = RedisInstall.in(directories);
        if (installed.isPresent()) {
            return installed;
        }
        LoggerFactory.getLogger(Homebrew.class).info("No Redis on the PATH; running brew install redis");
        Shell.run(Duration.ofMinutes(10), brew.get().toString(), "install", "redis");
        return RedisInstall.in(directories);
    }
}
