package io.boardpool.coordinator.status;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.backoff.Hold;
import io.boardpool.coordinator.backoff.Scope;
import io.boardpool.coordinator.feed.FailureCount;
import io.boardpool.coordinator.feed.NewsState;
import io.boardpool.coordinator.feed.ProbeState;
import io.boardpool.coordinator.feed.ReadSchedule;
import io.boardpool.coordinator.feed.RulesState;
import io.boardpool.coordinator.feed.StoredCopy;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisRefusedException;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import io.boardpool.coordinator.status.PoolStatus.ActiveHold;
import io.boardpool.coordinator.status.PoolStatus.Bucket;
import io.boardpool.coordinator.status.PoolStatus.Group;
import io.boardpool.coordinator.status.PoolStatus.HoldKind;
import io.boardpool.coordinator.status.PoolStatus.Leader;
import io.boardpool.coordinator.status.PoolStatus.Polling;
import io.boardpool.coordinator.status.PoolStatus.Posts;
import io.boardpool.coordinator.status.PoolStatus.RuleUsage;
import io.boardpool.coordinator.status.PoolStatus.Worker;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the pool's status, and keeps the {@code status} hash fresh for people with only redis-cli. */
public record Inspector(BoardRedis redis) {
    private static final Script SNAPSHOT = Script.load("status/snapshot");
    private static final Script SHOW = Script.load("status/show");
    private static final List<Method> BOTH = List.of(Method.values());

    /** Empty if no worker has ever run under this name. */
    public Optional<PoolStatus> status() {
        return status("");
    }

    /** The same, with the counts of this account among those of the rules. */
    public Optional<PoolStatus> status(String account) {
        ScriptReply reply = redis.run(SNAPSHOT, new ScriptArgs().with("account", account.isEmpty() ? null : account));
        if (!reply.either("status", "empty")) {
            return Optional.empty();
        }
        Fields board = reply.fields();
        Instant now = Instant.ofEpochMilli(board.requiredNumber("now"));
        return Optional.of(new PoolStatus(
                now,
                redis.name(),
                board.textOr("board", ""),
                board.textOr("account", ""),
                board.required("epoch"),
                leader(reply.rows("leader").get(0)),
                reply.rows("worker").stream()
                        .map(Inspector::worker)
                        .sorted(comparing(Worker::id))
                        .toList(),
                reply.rows("budget").stream().map(Inspector::bucket).toList(),
                reply.rows("rule").stream().map(Inspector::rule).toList(),
                holds(reply, now),
                polling(reply, now),
                posts(reply),
                board.requiredNumber("readers"),
                reply.rows("group").stream().map(Inspector::group).toList(),
                board.requiredNumber("items"),
                board.numberOr("seq", 0)));
    }

    /** Why Redis has refused a worker's call, if it has within the last seconds. */
    public Optional<String> latestFault() {
        return redis.call(Key.FAULTS, (commands, key) -> commands.zrange(key, -1, -1)).stream()
                .findFirst();
    }

    /** Writes the summary to the {@code status} hash. Returns whether the board has any usage, counted or shown. */
    public boolean show(PoolStatus status) {
        ScriptArgs args = new ScriptArgs().with("ttl", Duration.ofMinutes(1));
        status.budget().forEach(bucket -> args.with(bucket.method().word(), StatusSummary.limit(bucket)));
        StatusSummary.of(status).forEach((name, line) -> args.add(name, line));
        return redis.run(SHOW, args).expect("shown").fields().has("has_usage");
    }

    private static @Nullable Leader leader(Fields hash) {
        return hash.has("worker")
                ? new Leader(hash.required("worker"), hash.numberOr("fence", 0), hash.textOr("since", ""))
                : null;
    }

    private static Worker worker(Fields row) {
        return new Worker(row.required("id"), row.textOr("version", ""), timeOrNull(row.numberOr("seen_ms", 0)));
    }

    private static Group group(Fields row) {
        return new Group(
                row.required("name"),
                row.requiredNumber("members"),
                row.requiredNumber("behind"),
                row.requiredNumber("pending"));
    }

    private static Bucket bucket(Fields row) {
        return new Bucket(
                Method.valueOf(row.required("method")),
                row.requiredNumber("free"),
                row.requiredNumber("limit"),
                row.requiredNumber("window_ms"),
                row.required("source"),
                Stream.of(row.required("returns").split(" ", -1))
                        .filter(ms -> !ms.isEmpty())
                        .map(Long::valueOf)
                        .toList(),
                row.optional("account").orElse(null));
    }

    private static RuleUsage rule(Fields row) {
        return new RuleUsage(
                List.of(row.required("kinds").split(" ", -1)),
                row.requiredNumber("limit"),
                row.requiredNumber("window_ms"),
                row.optional("account").orElse(null),
                row.requiredNumber("free"),
                row.requiredNumber("next_ms"));
    }

    private static List<ActiveHold> holds(ScriptReply reply, Instant now) {
        List<ActiveHold> holds = new ArrayList<>();
        for (HoldKind kind : List.of(HoldKind.PAUSED, HoldKind.QUARANTINE)) {
            long leftMs = reply.fields().requiredNumber(kind + "_ms");
            Instant until = leftMs < 0 ? null : now.plusMillis(leftMs);
            reply.fields()
                    .optional(kind.toString())
                    .ifPresent(why -> holds.add(new ActiveHold(kind, BOTH, why, until, null, null)));
        }
        for (HoldKind kind : List.of(HoldKind.QUARANTINE, HoldKind.BACKOFF)) {
            for (Fields row : reply.rows(kind == HoldKind.BACKOFF ? "hold" : "quarantine")) {
                Hold hold = Hold.of(row);
                Scope scope = hold.scope();
                Instant until = Instant.ofEpochMilli(hold.untilMs());
                if (until.isAfter(now)) {
                    String write = scope.write().isEmpty() ? null : scope.write();
                    holds.add(
                            new ActiveHold(kind, List.of(hold.method()), hold.reason(), until, write, scope.account()));
                }
            }
        }
        return holds;
    }

    private static Posts posts(ScriptReply reply) {
        Fields board = reply.fields();
        Map<String, Long> byAgent = new LinkedHashMap<>();
        reply.rows("agent").forEach(row -> byAgent.put(row.required("id"), row.numberOr("waiting", 0)));
        return new Posts(
                board.requiredNumber("unfinished"),
                board.requiredNumber("doubts"),
                board.optionalNumber("review").orElse(null),
                board.requiredNumber("attention"),
                board.requiredNumber("inbox"),
                byAgent,
                timeOrNull(board.numberOr("oldest_ms", 0)));
    }

    private static Polling polling(ScriptReply reply, Instant now) {
        Fields poll = reply.rows("poll").get(0);
        Fields limits = reply.rows("limits").get(0);
        ReadSchedule schedule = new ReadSchedule(poll);
        ProbeState probe = new ProbeState(poll);
        StoredCopy copy = new StoredCopy(poll);
        FailureCount robots = new RulesState(poll).robotsFailures();
        FailureCount.LastError error = new FailureCount.LastError(poll);
        boolean idle = poll.numberOr("idle", 0) == 1;
        OptionalLong nextRead = idle ? OptionalLong.empty() : schedule.dueAtMs();
        Stream<String> warnings = Stream.of(
                robots.any() ? "robots.txt is unreachable, so nothing else may be fetched" : "",
                schedule.blocked(),
                faultsAnd(probe.missed().warning(), reply),
                schedule.rereads().warning(),
                copy.oddWarning(),
                limits.textOr("warning", ""));
        return new Polling(
                probe.name(),
                probe.note(),
                probe.missed().total(),
                limits.textOr("note", ""),
                warnings.filter(line -> !line.isEmpty()).toList(),
                timeOrNull(copy.lastSuccessMs()),
                nextRead.isPresent() ? Instant.ofEpochMilli(Math.max(nextRead.getAsLong(), now.toEpochMilli())) : null,
                robots.failing()
                        || schedule.failures().failing()
                        || probe.failures().failing()
                        || new NewsState(poll).failures().failing(),
                error.message(),
                timeOrNull(error.atMs()),
                poll.textOr("scan_progress", ""),
                idle);
    }

    /** The status has Redis's faults and the probe's warning as one entry of its warnings. */
    private static String faultsAnd(String probeWarning, ScriptReply reply) {
        Stream<String> faults = reply.rows("fault").stream().map(row -> row.required("text"));
        String full = reply.fields().has("full") ? RedisRefusedException.full(", so new posts are refused") : "";
        return Stream.concat(faults, Stream.of(full, probeWarning))
                .filter(line -> !line.isEmpty())
                .collect(joining("; "));
    }

    private static @Nullable Instant timeOrNull(long ms) {
        return ms > 0 ? Instant.ofEpochMilli(ms) : null;
    }
}
