package io.boardpool.lab.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.lab.chaos.check.CheckReport;
import io.boardpool.lab.chaos.check.Checker;
import io.boardpool.lab.chaos.check.History;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

class ChaosIT {
    private static final long SEED = 23;

    @Test
    void aShortRunBreaksNoPromise(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory)
            throws InterruptedException {
        History history = History.read(ChaosRun.record(SEED, RedisKind.DURABLE, Duration.ofSeconds(45), directory));

        CheckReport report = Checker.check(history);

        assertThat(report.violations())
                .as("%s%nThe logs are in %s", report.text(), directory)
                .isEmpty();
    }
}
