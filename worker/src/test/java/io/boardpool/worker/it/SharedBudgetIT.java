package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.Rules;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SharedBudgetIT extends ProcessTestBase {
    @Test
    void threeWorkersThatWantMoreThanTheBudgetKeepTheLimitAndOnePolls() {
        int limit = 4;
        pool.useRules(new Rules(Generation.V0_2, limit, 2, Duration.ofSeconds(2)));
        // The lease is long so that a stalled machine does not bring a second leader.
        String[] greedy = {"--probe-interval=5ms", "--read-gap=5ms", "--read-interval=5ms", "--lease=5m"};
        pool.awaitJoined(pool.launch("a", greedy), pool.launch("b", greedy), pool.launch("c", greedy));

        int before = pool.arrivals("/board.json").size();
        eventually("reads for more than two windows, and a full one")
                .until(() -> pool.arrivals("/board.json").size() > before + 2 * limit
                        && pool.board.traffic().busiestWindow("GET") >= limit);

        assertThat(pool.board.traffic().busiestWindow("GET")).isEqualTo(limit);
        assertThat(pool.board.traffic().refused()).isZero();
        assertThat(pool.entries(Key.REQUESTS))
                .extracting(request -> request.get("worker"))
                .containsOnly(pool.leader());
    }
}
