package io.boardpool.local.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RedisInstallTest {
    @TempDir
    Path root;

    @Test
    void oldAndBrokenServersArePassedOver() throws IOException {
        Path old = script("old/redis-server", "echo Redis server v=6.2.14 sha=0");
        Path broken = script("broken/redis-server", "exit 127");
        Path valkey = script("new/valkey-server", "echo Server v=10.0.1 sha=0");

        assertThat(RedisInstall.in(List.of(old.getParent(), broken.getParent())))
                .isEmpty();
        assertThat(RedisInstall.in(List.of(old.getParent(), broken.getParent(), valkey.getParent()))
                        .orElseThrow()
                        .serverCommand())
                .containsExactly(valkey.toString());
    }

    @Test
    void cliCommandSurvivesAShell() throws IOException {
        Path server = script("it's $here/valkey-server", "echo Valkey server v=8.1.0");
        script("it's $here/valkey-cli", "echo the matching client");

        String command =
                RedisInstall.in(List.of(server.getParent())).orElseThrow().cliCommand();

        assertThat(Shell.run(Duration.ofSeconds(10), "sh", "-c", command)).contains("the matching client");
    }

    @Test
    void packageIsDownloadedOnceAndThenNeedsNoApt() throws IOException {
        List<Path> path = aptThatServes("7.0.15");
        Path cache = root.resolve("my cache");

        assertThat(new DebianPackage(cache, path).obtain()).isPresent();
        assertThat(new DebianPackage(cache, path).obtain()).isPresent();
        assertThat(new DebianPackage(cache, List.of()).obtain()).isPresent();

        assertThat(Files.readAllLines(root.resolve("tools/downloads"))).hasSize(1);
    }

    @Test
    void packageThatIsTooOldIsNotKept() throws IOException {
        DebianPackage debian = new DebianPackage(root.resolve("cache"), aptThatServes("6.0.16"));

        assertThatThrownBy(debian::obtain).hasMessageContaining("older");
        assertThat(root.resolve("cache").toFile().list()).containsExactly("redis.lock");
    }

    private List<Path> aptThatServes(String version) throws IOException {
        script("tools/redis-server", "echo Redis server v=" + version);
        script("tools/dpkg-deb", "mkdir -p \"$3/usr/bin\" && cp \"${0%/*}/redis-server\" \"$3/usr/bin\"");
        script("tools/apt-get", "case $* in *' download '*) touch redis.deb; echo >> \"${0%/*}/downloads\";; esac");
        return List.of(root.resolve("tools"));
    }

    private Path script(String name, String body) throws IOException {
        Path file = root.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, "#!/bin/sh\n" + body + "\n");
        return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }
}
