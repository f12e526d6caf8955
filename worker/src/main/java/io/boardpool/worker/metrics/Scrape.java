package io.boardpool.worker.metrics;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Method;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.status.PoolStatus;
import io.boardpool.worker.board.RequestCounters;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** One scrape. It has a registry of its own, so that a hold or a group that has gone leaves no series behind. */
final class Scrape implements AutoCloseable {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    Scrape(String pool) {
        registry.config().commonTags("pool", pool);
    }

    void addWorker(RequestCounters counters, boolean leads, boolean redisUp) {
        counters.counts()
                .forEach((kind, count) -> io.micrometer.core.instrument.Counter.builder("boardpool.requests")
                        .description("This worker's requests to the board")
                        .tags(
                                "method",
                                kind.method().name(),
                                "status",
                                kind.status() == 0 ? "none" : Integer.toString(kind.status()))
                        .register(registry)
                        .increment(count.doubleValue()));
        gauge("leader", "Whether this worker leads", leads ? 1 : 0);
        gauge("redis.up", "Whether this worker can use Redis", redisUp ? 1 : 0);
        new JvmMemoryMetrics().bindTo(registry);
    }

    void addPool(PoolStatus status) {
        gauge("workers", "Workers in the pool", status.workers().size());
        for (PoolStatus.Bucket bucket : status.budget()) {
            gauge(
                    "tokens.free",
                    "Free tokens under the tightest limit",
                    bucket.free(),
                    "method",
                    bucket.method().name());
            gauge(
                    "tokens.limit",
                    "The tightest limit in force",
                    bucket.limit(),
                    "method",
                    bucket.method().name());
        }
        for (String kind : List.of("paused", "quarantine", "backoff")) {
            for (Method method : Method.values()) {
                addHold(status, kind, method);
            }
        }
        PoolStatus.Polling poll = status.poll();
        Instant lastRead = poll.lastRead();
        gauge(
                "last.read.age.seconds",
                "Since the last read was published",
                lastRead == null ? Double.POSITIVE_INFINITY : seconds(lastRead, status.asOf()));
        gauge("polling.failing", "Whether polling has failed too often in a row", poll.failing() ? 1 : 0);
        gauge("probe.missed.changes", "Changes that only a scheduled read found, in this epoch", poll.missed());

        PoolStatus.Posts posts = status.posts();
        Map.of(
                        "waiting",
                        posts.waiting() + posts.inbox() - posts.inDoubt(),
                        "doubt",
                        posts.inDoubt(),
                        "given_up",
                        posts.givenUp())
                .forEach((state, count) ->
                        gauge("outbox.posts", "Posts that are unfinished or kept for a person", count, "state", state));
        gauge(
                "outbox.oldest.age.seconds",
                "Since the oldest waiting post came",
                seconds(requireNonNullElse(posts.oldest(), status.asOf()), status.asOf()));

        for (PoolStatus.Group group : status.groups()) {
            String name = Text.printable(group.name(), 64);
            gauge("consumer.lag", "Events that no member of the group has been given", group.behind(), "group", name);
            gauge("consumer.pending", "Events given out and not acknowledged", group.pending(), "group", name);
        }
    }

    String text() {
        return registry.scrape();
    }

    private void addHold(PoolStatus status, String kind, Method method) {
        double left = status.holds().stream()
                .filter(hold -> hold.kind().equals(kind) && hold.methods().contains(method))
                .mapToDouble(
                        hold -> hold.until() == null ? Double.POSITIVE_INFINITY : seconds(status.asOf(), hold.until()))
                .max()
                .orElse(0);
        gauge(
                "hold.remaining.seconds",
                "Until a hold ends; +Inf if an operator must end it",
                left,
                "kind",
                kind,
                "method",
                method.name());
    }

    private void gauge(String name, String help, Number value, String... tags) {
        Gauge.builder("boardpool." + name, () -> value)
                .description(help)
                .tags(tags)
                .register(registry);
    }

    private static double seconds(Instant from, Instant to) {
        return Duration.between(from, to).toMillis() / 1000.0;
    }

    @Override
    public void close() {
        registry.close();
    }
}
