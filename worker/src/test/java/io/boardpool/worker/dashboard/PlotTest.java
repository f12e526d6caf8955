package io.boardpool.worker.dashboard;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.status.PoolStatus.Bucket;
import io.boardpool.coordinator.status.RequestLog.Excerpt;
import io.boardpool.coordinator.status.RequestLog.Request;
import io.boardpool.worker.dashboard.Plot.Step;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlotTest {
    private static final Bucket BUCKET = new Bucket(GET, 20, 20, 60_000, "configured", List.of(), null);
    private static final long NOW = 1_000_000;
    private static final long EDGE = 700_000;

    @Test
    void aRequestCountsForExactlyOneWindowAndOnlyForItsMethod() {
        Plot plot =
                plot(0, get(800_000, 200), new Request(POST, 810_000, 429, ""), get(860_000, 200), get(990_000, 429));

        assertThat(plot.steps())
                .containsExactly(
                        new Step(EDGE, 0),
                        new Step(800_000, 1),
                        new Step(860_000, 1),
                        new Step(920_000, 0),
                        new Step(990_000, 1));
        assertThat(plot.refusedMs()).containsExactly(990_000L);
    }

    @Test
    void theLeftEdgeCountsTheWindowBeforeIt() {
        Plot plot = plot(0, get(EDGE - 60_000, 200), get(EDGE - 10_000, 429));

        assertThat(plot.steps()).containsExactly(new Step(EDGE, 1), new Step(EDGE + 50_000, 0));
        assertThat(plot.refusedMs()).isEmpty();
    }

    @Test
    void aLogThatWasCutIsPlottedOnlyWhereItsCountIsWhole() {
        assertThat(plot(900_000, get(950_000, 200)).steps()).containsExactly(new Step(960_000, 1));
    }

    private static Plot plot(long logFromMs, Request... requests) {
        return Plot.of(BUCKET, new Excerpt(logFromMs, List.of(requests)), NOW);
    }

    private static Request get(long sentMs, int status) {
        return new Request(GET, sentMs, status, "");
    }
}
