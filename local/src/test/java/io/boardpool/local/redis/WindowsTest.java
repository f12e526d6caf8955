package io.boardpool.local.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("It changes a system property.")
class WindowsTest {
    @Test
    void neitherKindOfRedisStartsAndTheErrorSaysWhatToDo(@TempDir Path directory) {
        int port = Loopback.freePort();
        String system = System.setProperty("os.name", "Windows 11");
        try {
            assertThatExceptionOfType(NoRedisException.class)
                    .isThrownBy(() -> EmbeddedRedis.startOrJoin(directory, port).close())
                    .withMessageContainingAll("WSL", "--redis");
            assertThatExceptionOfType(NoRedisException.class)
                    .isThrownBy(
                            () -> RedisServer.start(directory, port, List.of()).close())
                    .withMessageContainingAll("WSL", "--redis");
        } finally {
            System.setProperty("os.name", system);
        }
        assertThat(directory).isEmptyDirectory();
    }
}
