package io.boardpool.worker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.worker.config.BuiltInProfiles;
import io.boardpool.worker.run.BoardSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigurationTest {
    @Test
    void loads(@TempDir Path dir) throws Exception {
        BuiltInProfiles.NAMES.forEach(BuiltInProfiles::read);
        Files.writeString(
                dir.resolve("c.yaml"),
                "boards:\n  x:\n    url: http://127.0.0.1:1\n    read_gap: 7s\n    limits: {for: reply, max: 2, per: 1h}\n");
        BoardSettings board = RunFlags.parse(
                        Map.of(),
                        List.of(
                                "--config=" + dir.resolve("c.yaml"),
                                "--post-limit=3",
                                "--limit=read,write=5/1s/account"))
                .board();
        assertThat(board.rateLimits().gets()).isEqualTo(20);
        assertThat(board.rateLimits().posts()).isEqualTo(3);
        assertThat(board.rateLimits().rules()).hasSize(2);
        assertThat(board.poll().readGap()).hasSeconds(7);
    }
}
