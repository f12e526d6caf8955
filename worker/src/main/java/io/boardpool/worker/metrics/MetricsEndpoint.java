package io.boardpool.worker.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.worker.api.HttpRoute;
import io.boardpool.worker.api.Overview;
import io.boardpool.worker.api.Overview.BoardEntry;
import io.boardpool.worker.api.Requests;
import io.boardpool.worker.api.ServedBoard;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;

/** The route {@code /metrics}. While Redis is away it still answers, with this worker's own figures. */
public final class MetricsEndpoint {
    private final Overview overview;
    private final UsageReadings usage = new UsageReadings();

    public MetricsEndpoint(Overview overview) {
        this.overview = overview;
    }

    public HttpRoute route() {
        return HttpRoute.get("/metrics", context -> {
            byte[] text = scrape(overview.entries());
            Requests.holdAnswer(context, text.length);
            context.contentType("text/plain; version=0.0.4; charset=utf-8").result(text);
        });
    }

    /**
     * Each scrape has a registry of its own, so that a board, a hold or a group that has gone leaves no series behind.
     * That takes much memory with many boards, so there is one at a time.
     */
    private synchronized byte[] scrape(List<BoardEntry> entries) {
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        try {
            Tags ofProcess =
                    entries.size() == 1 ? Tags.of("pool", entries.get(0).board().name()) : Tags.empty();
            new JvmMemoryMetrics(ofProcess).bindTo(registry);
            int problems = overview.configProblem().isPresent() ? 1 : 0;
            Gauge.builder("boardpool.config.problem", () -> problems)
                    .description("Whether this worker could not take up the latest change of its settings")
                    .tags(ofProcess)
                    .register(registry);
            usage.refresh(entries);
            for (BoardEntry entry : entries) {
                ServedBoard board = entry.board();
                BoardMetrics metrics = new BoardMetrics(registry, board.name());
                metrics.addWorker(
                        board.gateway().counters(),
                        board.leads(),
                        entry.status().isPresent() && board.lastHeartbeatWorked());
                metrics.addSummary(entry.summary());
                entry.status().ifPresent(metrics::addPool);
                usage.of(board.name()).forEach(metrics::addUsage);
            }
            return registry.scrape().getBytes(UTF_8);
        } finally {
            registry.close();
        }
    }
}
