package io.boardpool.coordinator.backoff;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.Policies;
import io.boardpool.coordinator.redis.Args;
import io.boardpool.coordinator.redis.Redis;
import io.boardpool.coordinator.redis.Script;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Writes holds to Redis, where the budget enforces them. */
public final class Backoff {
    private static final Script RECORD = Script.load("backoff/record");
    private static final Script RESTORE = Script.load("backoff/restore");

    private final Redis redis;
    private final BackoffPolicy policy;

    public Backoff(Redis redis, BackoffPolicy policy) {
        this.redis = redis;
        this.policy = policy;
    }

    public void record(Setback setback) {
        Duration boardWait = setback.boardWait();
        redis.run(
                RECORD,
                new Args()
                        .with("method", setback.token().method())
                        .with("both", setback.kind() == Setback.Kind.BROKEN)
                        .with(
                                "policies",
                                setback.kind() == Setback.Kind.EXHAUSTED ? Policies.encode(setback.policies()) : null)
                        .with("failed", setback.isFailure())
                        .with("granted", setback.token().grantedMs())
                        .with("wait", boardWait == null ? null : BackoffPolicy.jittered(boardWait))
                        .with("reason", setback.reason())
                        .add(policy.ladder().toArray()));
    }

    /** The holds that a setback calls for, worked out without Redis, to be restored later. */
    public List<Hold> estimate(Setback setback) {
        Duration boardWait = setback.boardWait();
        Duration wait = boardWait == null ? policy.after(1) : BackoffPolicy.jittered(boardWait);
        long untilMs = setback.token().redisNowMs() + wait.toMillis();
        int attempts = setback.isFailure() ? 1 : 0;
        return Stream.of(Method.values())
                .filter(method -> setback.kind() == Setback.Kind.BROKEN
                        || setback.kind() == Setback.Kind.EXHAUSTED
                        || method == setback.token().method())
                .map(method -> new Hold(method, attempts, untilMs, setback.reason()))
                .toList();
    }

    public void restore(List<Hold> holds) {
        Args args = new Args();
        holds.forEach(hold -> hold.addTo(args));
        redis.run(RESTORE, args);
    }
}
