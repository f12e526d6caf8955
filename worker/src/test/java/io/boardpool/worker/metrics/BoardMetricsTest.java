package io.boardpool.worker.metrics;

import static io.boardpool.common.internal.Method.POST;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.backoff.Backoff;
import io.boardpool.coordinator.backoff.Hold;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BoardMetricsTest {
    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    @Test
    void rulesHaveGaugesAndNeitherOneAccountsHoldNorAnIdlePollerLooksLikeAFault() {
        SteppedWorker worker =
                pool.stepped("--profile=plain", "--get-limit=0", "--post-limit=0", "--limit=read,write=5/1h");
        worker.permit(POST);
        new Backoff(worker.redis, worker.runtime.settings().poll().backoff())
                .restore(List.of(new Hold(POST, 1, pool.clock.nowMs() + 3_600_000, "a 429", "write:ann")));
        pool.redis().hset(pool.key(Key.POLL), "idle", "1");

        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        new BoardMetrics(registry, "main").addPool(worker.runtime.services().status());
        assertThat(registry.scrape())
                .contains(
                        "boardpool_rule_tokens_free{for=\"read+write\",limit=\"5/60m\",pool=\"main\"} 4.0",
                        "boardpool_tokens_free{method=\"GET\",pool=\"main\"} 4.0",
                        "boardpool_hold_remaining_seconds{kind=\"backoff\",method=\"POST\",pool=\"main\"} 0.0")
                .doesNotContain("last_read_age");
    }
}
