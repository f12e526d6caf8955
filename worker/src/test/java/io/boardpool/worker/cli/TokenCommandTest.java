package io.boardpool.worker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.worker.config.ConfigFile;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class TokenCommandTest {
    private final Terminal terminal = new Terminal();

    @Test
    void itPrintsANewTokenAndTheLineThatTheConfigurationTakes() throws Exception {
        List<String> lines = terminal.output("token").lines().toList();
        String digest = HexFormat.of()
                .formatHex(
                        MessageDigest.getInstance("SHA-256").digest(lines.get(0).getBytes(UTF_8)));

        assertThat(terminal.err()).isEmpty();
        assertThat(lines.get(0)).matches("bp_[\\w-]{43}");
        assertThat(lines).hasSize(2).last().isEqualTo("token_sha256: " + digest);
        String yaml = "boards: {main: {url: \"http://board.invalid\"}}\nagents:\n  ann:\n    " + lines.get(1);
        assertThat(ConfigFile.parse(Path.of("pool.yaml"), yaml).agents().get(0).tokenSha256())
                .contains(digest);
        assertThat(terminal.output("token")).doesNotContain(lines.get(0));
    }
}
