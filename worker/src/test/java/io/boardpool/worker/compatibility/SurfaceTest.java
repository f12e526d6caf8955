package io.boardpool.worker.compatibility;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.Rules;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SurfaceTest {
    @RegisterExtension
    final TestPool pool = TestPool.onOwnRedis(new Rules(Generation.V0_3, 100, 100, Duration.ofSeconds(1)));

    @Test
    void everyCommandSignatureRouteToolMetricAndKeyOfEachReleaseIsStillThere() throws Exception {
        try (FaultProxy proxy = new FaultProxy(pool.board.url())) {
            RunningWorker worker = pool.with(Scenario.FLAGS).start("--board=" + proxy.url());
            PoolAccess access = new PoolAccess(pool.redis(), pool.server.uri(), "http://127.0.0.1:" + worker.port);
            try (Scenario scenario = new Scenario(access, pool.board.url())) {
                scenario.followTheBoard();
                scenario.postInEveryWay(pool.clock::advance);

                // The status and the metrics follow Redis once a second.
                eventually()
                        .atMost(Duration.ofSeconds(20))
                        .pollInterval(Duration.ofMillis(500))
                        .untilAsserted(() -> assertThat(missingLines(access)).isEmpty());
            }
        }
    }

    private static List<String> missingLines(PoolAccess access) throws Exception {
        assertThat(Recording.releases()).isNotEmpty();
        List<String> missing = new ArrayList<>();
        for (String list : Surface.LISTS) {
            Set<String> today = Surface.list(list, access);
            for (Path release : Recording.releases()) {
                List<String> released = Files.readAllLines(release.resolve(list + ".txt"));
                assertThat(released).isNotEmpty();
                released.stream()
                        .filter(line -> !today.contains(line))
                        .forEach(line -> missing.add(release.getFileName() + "/" + list + ".txt: " + line));
            }
        }
        return missing;
    }
}
