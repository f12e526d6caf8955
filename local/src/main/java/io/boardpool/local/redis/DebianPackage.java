package io.boardpool.local.redis;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.slf4j.LoggerFactory;

/**
 * The distribution's Redis, unpacked into a cache. It comes from the machine's own apt sources, with apt's signature
 * checks, needs no root and changes nothing outside the cache.
 */
final class DebianPackage {
    private static final List<String> PACKAGES =
            List.of("redis-server", "redis-tools", "libjemalloc2", "liblzf1", "libatomic1");
    private static final Duration LIMIT = Duration.ofMinutes(3);

    // The machine's update hooks act on the machine's own lists and caches, not on ours.
    private static final String APT_CONFIG = """
            #clear APT::Update::Pre-Invoke;
            #clear APT::Update::Post-Invoke;
            #clear APT::Update::Post-Invoke-Success;
            Acquire::Languages "none";
            """;

    private static final String WRAPPER = """
            #!/bin/sh
            root=${0%/*}/../root
            for lib in "$root"/usr/lib/*-linux-* "$root"/lib/*-linux-*; do
              [ -d "$lib" ] && LD_LIBRARY_PATH=$lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
            done
            export LD_LIBRARY_PATH
            exec "$root/usr/bin/${0##*/}" "$@"
            """;

    private final Path cache;
    private final List<Path> path;
    private final Path home;

    DebianPackage(Path cache, List<Path> path) {
        this.cache = cache;
        this.path = path;
        this.home = cache.resolve("redis-" + System.getProperty("os.arch"));
    }

    static DebianPackage inUserCache() {
        Path xdg = Path.of(Objects.requireNonNullElse(System.getenv("XDG_CACHE_HOME"), ""));
        String userHome = Objects.requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
        Path base = xdg.isAbsolute() ? xdg : Path.of(userHome, ".cache").toAbsolutePath();
        return new DebianPackage(base.resolve("boardpool"), Shell.path());
    }

    /** Empty if the cache has none and the machine has no apt. */
    Optional<RedisInstall> obtain() throws IOException {
        Optional<RedisInstall> cached = unpackedIn(home);
        Optional<Path> apt = Shell.find("apt-get", path);
        Optional<Path> dpkg = Shell.find("dpkg-deb", path);
        if (cached.isPresent() || apt.isEmpty() || dpkg.isEmpty()) {
            return cached;
        }
        // A file lock keeps other processes out, but not other threads.
        synchronized (DebianPackage.class) {
            try (FileChannel lock = FileChannel.open(
                    Files.createDirectories(cache).resolve("redis.lock"),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE)) {
                lock.lock();
                if (unpackedIn(home).isEmpty()) {
                    fetch(apt.get(), dpkg.get());
                }
            } catch (FileSystemException e) {
                throw new IOException("cannot write to " + cache + "; XDG_CACHE_HOME moves it", e);
            }
        }
        return unpackedIn(home);
    }

    private void fetch(Path apt, Path dpkg) throws IOException {
        LoggerFactory.getLogger(DebianPackage.class)
                .info("No Redis on the PATH; unpacking the distribution's package into {}", home);
        Path work = cache.resolve("redis.partial");
        FileUtils.deleteDirectory(work.toFile());
        try {
            download(apt, work);
            Path unpacked = work.resolve("unpacked");
            unpack(dpkg, work, unpacked);
            if (unpackedIn(unpacked).isEmpty()) {
                throw new IOException("the distribution's package is older or does not run here");
            }
            FileUtils.deleteDirectory(home.toFile());
            Files.move(unpacked, home, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            FileUtils.deleteDirectory(work.toFile());
        }
    }

    private static void download(Path apt, Path work) throws IOException {
        Files.createDirectories(work.resolve("lists/partial"));
        Files.createDirectories(work.resolve("cache/archives/partial"));
        Path config = Files.writeString(work.resolve("apt.conf"), APT_CONFIG);
        List<String> command = new ArrayList<>(List.of(apt.toString(), "-qq", "-c", config.toString()));
        command.addAll(List.of("-o", "Dir::State::Lists=" + work.resolve("lists")));
        command.addAll(List.of("-o", "Dir::Cache=" + work.resolve("cache")));
        try {
            Shell.run(
                    LIMIT, Stream.concat(command.stream(), Stream.of("update")).toArray(String[]::new));
        } catch (IOException e) {
            // One broken third-party source fails the update, though the lists that we need have arrived.
            LoggerFactory.getLogger(DebianPackage.class).warn("Trying the download although {}", e.getMessage());
        }
        command.add("download");
        command.addAll(PACKAGES);
        Shell.run(LIMIT, new ProcessBuilder(command).directory(work.toFile()));
    }

    private static void unpack(Path dpkg, Path downloads, Path target) throws IOException {
        Path bin = Files.createDirectories(target.resolve("bin"));
        String root = target.resolve("root").toString();
        try (DirectoryStream<Path> packages = Files.newDirectoryStream(downloads, "*.deb")) {
            for (Path file : packages) {
                Shell.run(LIMIT, dpkg.toString(), "-x", file.toString(), root);
            }
        }
        for (String program : List.of("redis-server", "redis-cli")) {
            Path wrapper = Files.writeString(bin.resolve(program), WRAPPER);
            Files.setPosixFilePermissions(wrapper, PosixFilePermissions.fromString("rwxr-xr-x"));
        }
    }

    private static Optional<RedisInstall> unpackedIn(Path directory) {
        return RedisInstall.in(List.of(directory.resolve("bin")));
    }
}
