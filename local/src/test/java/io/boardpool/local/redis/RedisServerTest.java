package io.boardpool.local.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RedisServerTest {
    @TempDir
    Path directory;

    @Test
    void answersItsCliCommandUntilClosed() throws IOException {
        int port;
        try (RedisServer server = RedisServer.start(directory.resolve("it's here"), 0, List.of("--databases", "3"))) {
            port = server.port();
            assertThat(server.uri()).isEqualTo("redis://127.0.0.1:" + port);
            assertThat(Shell.run(Duration.ofSeconds(10), "sh", "-c", server.cliCommand() + " config get databases"))
                    .contains("databases\n3");
        }
        assertThat(Loopback.isListening(port)).isFalse();
    }

    @Test
    void serverAlreadyOnThePortIsNotTakenForOurs() {
        try (RedisServer other = RedisServer.start(directory, 0, List.of())) {
            assertThatThrownBy(() -> RedisServer.start(directory, other.port(), List.of()))
                    .isInstanceOf(NoRedisException.class)
                    .hasMessageContaining("in use");
        }
    }

    @Test
    void badSettingIsNamedInOneLine() {
        assertThatThrownBy(() -> RedisServer.start(directory, Loopback.freePort(), List.of("--no-such-setting", "1")))
                .isInstanceOf(NoRedisException.class)
                .hasMessageContaining("no-such-setting")
                .hasMessageNotContaining("\n");
    }

    @Test
    void containerIsPublishedOnLoopbackOnlyAndRemovedWhenItEnds() throws IOException {
        assertThat(new DockerProgram(false).startCommand(directory, 12345, false, List.of()))
                .containsSequence("--publish", "127.0.0.1:12345:6379")
                .contains("--rm");
    }
}
