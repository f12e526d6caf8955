package io.boardpool.worker.state;

import static io.boardpool.common.internal.Method.GET;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.backoff.Hold;
import io.boardpool.coordinator.membership.Checkpoint;
import io.boardpool.coordinator.membership.OperatorOrders;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckpointFilesTest {
    private static final List<Hold> HOLDS = List.of(new Hold(GET, 2, 1234, "slow down", ""));

    private StateDirectory directory;
    private CheckpointFiles files;

    @BeforeEach
    void open(@TempDir Path root) {
        directory = new StateDirectory(root, "main", "http://board.invalid");
        files = new CheckpointFiles(directory);
    }

    @Test
    void aCheckpointComesBackAsItWasSaved() {
        OperatorOrders orders = new OperatorOrders("moving", 99, Map.of("loud", "loops"));
        Checkpoint full =
                new Checkpoint("e", "r", "u", 60_000, HOLDS, 7, true, true, orders, Map.of("published_get", "9"));

        for (Checkpoint checkpoint : List.of(full, Checkpoint.NONE.asOf("e", 1))) {
            files.save(checkpoint);
            assertThat(files.load()).isEqualTo(checkpoint);
        }
    }

    @Test
    void aFileOpensWholeThoughItLacksNewerFieldsOrHasUnknownOnes() {
        directory.write("memory.json", Json.readObject("""
                {"epoch": "e", "run_id": "r", "updated_at": "u", "window_ms": 60000, "of_a_later_release": 1, "limits": null,
                 "holds": [{"method": "GET", "attempts": 2, "until_ms": 1234, "reason": "slow down"}]}
                """).orElseThrow());

        assertThat(files.load())
                .isEqualTo(
                        new Checkpoint("e", "r", "u", 60_000, HOLDS, 0, false, false, OperatorOrders.NONE, Map.of()));
    }
}
