package io.boardpool.coordinator.status;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.feed.ReadSchedule;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** Reads the pool's status, and keeps the {@code status} hash fresh for people with only redis-cli. */
public final class Inspector {
    private static final Script SNAPSHOT = Script.load("status/snapshot");
    private static final Script SHOW = Script.load("status/show");
    private static final List<Method> BOTH = List.of(Method.values());

    private final BoardRedis redis;

    public Inspector(BoardRedis redis) {
        this.redis = redis;
    }

    /** Empty if no worker has ever run under this name. */
    public Optional<PoolStatus> status() {
        ScriptReply reply = redis.run(SNAPSHOT, new ScriptArgs());
        if (reply.is("empty")) {
            return Optional.empty();
        }
        Fields pool = reply.fields();
        Fields leader = rows(reply, "leader").get(0);
        return Optional.of(new PoolStatus(
                Instant.ofEpochMilli(pool.number("now")),
                redis.name(),
                pool.text("board"),
                pool.text("epoch"),
                leader.has("worker")
                        ? new PoolStatus.Leader(leader.text("worker"), leader.number("fence"), leader.text("since"))
                        : null,
                rows(reply, "worker").stream()
                        .map(row -> new PoolStatus.Worker(row.text("id"), row.text("version"), row.time("seen_ms")))
                        .sorted(Comparator.comparing(PoolStatus.Worker::id))
                        .toList(),
                rows(reply, "budget").stream().map(Inspector::bucket).toList(),
                holds(pool, rows(reply, "budget")),
                polling(rows(reply, "poll").get(0), rows(reply, "limits").get(0), pool.number("now")),
                posts(pool, rows(reply, "agent")),
                pool.number("readers"),
                rows(reply, "group").stream()
                        .map(row -> new PoolStatus.Group(
                                row.text("name"), row.number("members"), row.number("behind"), row.number("pending")))
                        .toList(),
                pool.number("items"),
                pool.number("seq")));
    }

    /** Why Redis has refused a worker's call, if it has within the last seconds. */
    public Optional<String> latestFault() {
        return redis.call(commands -> commands.zrange(redis.key(Key.FAULTS), -1, -1)).stream()
                .findFirst();
    }

    /** Writes the summary to the {@code status} hash. */
    public void show(PoolStatus status) {
        ScriptArgs args = new ScriptArgs().with("ttl", Duration.ofMinutes(1));
        status.budget().forEach(bucket -> args.with(bucket.method().word(), StatusSummary.limit(bucket)));
        StatusSummary.of(status).forEach((name, line) -> args.add(name, line));
        redis.run(SHOW, args);
    }

    private static List<Fields> rows(ScriptReply reply, String kind) {
        return reply.rows().stream().filter(row -> row.text("row").equals(kind)).toList();
    }

    private static PoolStatus.Bucket bucket(Fields row) {
        return new PoolStatus.Bucket(
                Method.valueOf(row.text("method")),
                row.number("free"),
                row.number("limit"),
                row.number("window_ms"),
                row.text("source"),
                Stream.of(row.text("returns").split(" ", -1))
                        .filter(ms -> !ms.isEmpty())
                        .map(Long::valueOf)
                        .toList());
    }

    private static List<PoolStatus.Stop> holds(Fields pool, List<Fields> budgets) {
        long now = pool.number("now");
        List<PoolStatus.Stop> holds = new ArrayList<>();
        for (String kind : List.of("paused", "quarantine")) {
            if (pool.has(kind)) {
                long left = pool.number(kind + "_ms");
                holds.add(new PoolStatus.Stop(
                        kind, BOTH, pool.text(kind), left < 0 ? null : Instant.ofEpochMilli(now + left)));
            }
        }
        for (Fields row : budgets) {
            if (row.number("until_ms") > now) {
                List<Method> method = List.of(Method.valueOf(row.text("method")));
                holds.add(new PoolStatus.Stop("backoff", method, row.text("reason"), row.time("until_ms")));
            }
        }
        return holds;
    }

    private static PoolStatus.Posts posts(Fields pool, List<Fields> agents) {
        Map<String, Long> byAgent = new LinkedHashMap<>();
        agents.forEach(row -> byAgent.put(row.text("id"), row.number("waiting")));
        return new PoolStatus.Posts(
                pool.number("unfinished"),
                pool.number("doubts"),
                pool.number("attention"),
                pool.number("inbox"),
                byAgent,
                pool.time("oldest_ms"));
    }

    private static PoolStatus.Polling polling(Fields poll, Fields limits, long nowMs) {
        OptionalLong nextRead = new ReadSchedule(poll).dueAtMs();
        String noRobots =
                poll.has("robots_failures") ? "robots.txt is unreachable, so nothing else may be fetched" : "";
        return new PoolStatus.Polling(
                poll.text("probe"),
                poll.text("probe_note"),
                poll.number("missed"),
                limits.text("note"),
                Stream.of(
                                noRobots,
                                poll.text("blocked"),
                                poll.text("probe_warning"),
                                poll.text("cache_warning"),
                                poll.text("odd_warning"),
                                limits.text("warning"))
                        .filter(line -> !line.isEmpty())
                        .toList(),
                poll.time("last_success_ms"),
                nextRead.isPresent() ? Instant.ofEpochMilli(Math.max(nextRead.getAsLong(), nowMs)) : null,
                poll.has("robots_failing") || poll.has("read_failing") || poll.has("probe_failing"),
                poll.text("last_error"),
                poll.time("last_error_at_ms"));
    }
}
