package io.boardpool.worker.metrics;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Method;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.agents.Usage;
import io.boardpool.coordinator.status.BoardSummary;
import io.boardpool.coordinator.status.PoolStatus;
import io.boardpool.worker.board.RequestCounters;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Adds one board's series to a scrape. */
record BoardMetrics(MeterRegistry registry, String board) {

    void addWorker(RequestCounters counters, boolean leads, boolean redisUp) {
        counters.counts()
                .forEach((kind, count) -> Counter.builder("boardpool.requests")
                        .description("This worker's requests to the board")
                        .tag("pool", board)
                        .tag("method", kind.method().name())
                        .tag("status", kind.status() == 0 ? "none" : Integer.toString(kind.status()))
                        .register(registry)
                        .increment(count.doubleValue()));
        gauge("leader", "Whether this worker leads", leads ? 1 : 0);
        gauge("redis.up", "Whether this worker can use Redis", redisUp ? 1 : 0);
    }

    void addSummary(BoardSummary summary) {
        gauge(
                "troubled",
                "Whether the board's state is anything but ok",
                summary.troubles().isEmpty() ? 0 : 1);
    }

    void addPool(PoolStatus status) {
        gauge("workers", "Workers in the pool", status.workers().size());
        for (PoolStatus.Bucket bucket : status.budget()) {
            String method = bucket.method().name();
            gauge("tokens.free", "Free tokens under the tightest limit", bucket.free(), "method", method);
            gauge("tokens.limit", "The tightest limit in force", bucket.limit(), "method", method);
        }
        addRules(status);
        for (PoolStatus.HoldKind kind : PoolStatus.HoldKind.values()) {
            for (Method method : Method.values()) {
                addHold(status, kind, method);
            }
        }
        PoolStatus.Polling poll = status.poll();
        Instant lastRead = poll.lastRead();
        double readAge = lastRead == null ? Double.POSITIVE_INFINITY : seconds(lastRead, status.asOf());
        if (!poll.idle()) {
            gauge("last.read.age.seconds", "Since the last read was published", readAge);
        }
        gauge("polling.failing", "Whether polling has failed too often in a row", poll.failing() ? 1 : 0);
        gauge("probe.missed.changes", "Changes that only a scheduled read found, in this epoch", poll.missed());

        PoolStatus.Posts posts = status.posts();
        String help = "Posts that are unfinished or kept for a person";
        long inReview = requireNonNullElse(posts.inReview(), 0L);
        gauge("outbox.posts", help, posts.waiting() + posts.inbox() - posts.inDoubt() - inReview, "state", "waiting");
        gauge("outbox.posts", help, inReview, "state", "review");
        gauge("outbox.posts", help, posts.inDoubt(), "state", "doubt");
        gauge("outbox.posts", help, posts.givenUp(), "state", "given_up");
        double oldestAge = seconds(requireNonNullElse(posts.oldest(), status.asOf()), status.asOf());
        gauge("outbox.oldest.age.seconds", "Since the oldest waiting post came", oldestAge);

        for (PoolStatus.Group group : status.groups()) {
            String name = Text.printable(group.name(), 64);
            gauge("consumer.lag", "Events that no member of the group has been given", group.behind(), "group", name);
            gauge("consumer.pending", "Events given out and not acknowledged", group.pending(), "group", name);
        }
    }

    /** A result that an agent has not had all day has no series. */
    void addUsage(String agent, Usage.Recent recent) {
        String name = Text.escaped(agent);
        Map.of("hour", recent.hour(), "day", recent.day()).forEach((window, usage) -> {
            Tags tags = Tags.of("agent", name, "window", window);
            gauge("agent.reads", "Reads that were sent for an agent's token", usage.reads(), tags);
            gauge(
                    "agent.waited.seconds",
                    "How long an agent's reads and posts waited",
                    usage.waitedMs() / 1000.0,
                    tags);
            recent.day().posts().forEach((result, inDay) -> {
                if (inDay > 0) {
                    long posts = usage.posts().getOrDefault(result, 0L);
                    gauge("agent.posts", "An agent's posts, by result", posts, tags.and("result", result.word()));
                }
            });
        });
    }

    /** Accounts are no labels, since callers of the proxy can bring any number of them. */
    private void addRules(PoolStatus status) {
        Map<List<String>, Long> leastFree = new LinkedHashMap<>();
        for (PoolStatus.RuleUsage rule : status.rules()) {
            String limit = rule.limit() + "/" + Durations.format(Duration.ofMillis(rule.windowMs()));
            leastFree.merge(List.of(String.join("+", rule.kinds()), limit), rule.free(), Math::min);
        }
        leastFree.forEach((rule, free) -> gauge(
                "rule.tokens.free",
                "Free tokens under a rule, for the listed account with the fewest",
                free,
                "for",
                rule.get(0),
                "limit",
                rule.get(1)));
    }

    private void addHold(PoolStatus status, PoolStatus.HoldKind kind, Method method) {
        double left = status.holdsOn(method, "", "").stream()
                .filter(hold -> hold.kind() == kind)
                .mapToDouble(
                        hold -> hold.until() == null ? Double.POSITIVE_INFINITY : seconds(status.asOf(), hold.until()))
                .max()
                .orElse(0);
        String help = "Until a hold ends; +Inf if an operator must end it";
        gauge("hold.remaining.seconds", help, left, "kind", kind.toString(), "method", method.name());
    }

    private void gauge(String name, String help, Number value, String... tags) {
        gauge(name, help, value, Tags.of(tags));
    }

    private void gauge(String name, String help, Number value, Tags tags) {
        Gauge.builder("boardpool." + name, () -> value)
                .description(help)
                .tag("pool", board)
                .tags(tags)
                .register(registry);
    }

    private static double seconds(Instant from, Instant to) {
        return Duration.between(from, to).toMillis() / 1000.0;
    }
}
