package io.boardpool.coordinator.backoff;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.budget.QuotaPolicies;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Writes holds to Redis, where the budget enforces them. */
public record Backoff(BoardRedis redis, BackoffPolicy policy) {
    private static final Script RECORD = Script.load("backoff/record");
    private static final Script RESTORE = Script.load("backoff/restore");

    /** A board may state a cooldown after every write, and a fifth more each time would waste much of the limit. */
    private static final Duration MOST_NARROW_JITTER = Duration.ofSeconds(5);

    public void record(BackoffSignal signal) {
        boolean exhausted = signal.kind() == BackoffSignal.Kind.EXHAUSTED;
        ScriptArgs args = new ScriptArgs()
                .with("method", signal.permit().method())
                .with("board_wide", signal.kind() == BackoffSignal.Kind.BOARD_DOWN)
                .with("policies", exhausted ? QuotaPolicies.encode(signal.policies()) : null)
                .with("failed", signal.isFailure())
                .with("granted", signal.permit().grantedMs())
                .with("wait", jitteredWait(signal).orElse(null))
                .with(
                        "scopes",
                        Json.write(signal.scopes().stream().map(Scope::name).toList()))
                .with("reason", signal.reason())
                .add(policy.delays().toArray());
        redis.run(RECORD, args).expect("recorded");
    }

    /** The holds that a signal calls for, computed without Redis, to be restored later. */
    public List<Hold> estimate(BackoffSignal signal) {
        Duration wait = jitteredWait(signal).orElseGet(() -> policy.after(1));
        long untilMs = signal.permit().redisNowMs() + wait.toMillis();
        int attempts = signal.isFailure() ? 1 : 0;
        return signal.scopes().stream()
                .map(scope -> new Hold(
                        scope.method(), attempts, untilMs, signal.reason(), scope.isWholeMethod() ? "" : scope.name()))
                .toList();
    }

    public void restore(List<Hold> holds) {
        ScriptArgs args = new ScriptArgs();
        holds.forEach(hold -> hold.addTo(args));
        redis.run(RESTORE, args).expect("restored");
    }

    private static Optional<Duration> jitteredWait(BackoffSignal signal) {
        boolean narrow = signal.scopes().stream().noneMatch(Scope::isWholeMethod);
        return Optional.ofNullable(signal.boardWait())
                .map(wait -> narrow
                        ? Durations.min(BackoffPolicy.jittered(wait), wait.plus(MOST_NARROW_JITTER))
                        : BackoffPolicy.jittered(wait));
    }
}
