package io.boardpool.coordinator.backoff;

import io.boardpool.coordinator.budget.QuotaPolicies;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.time.Duration;
import java.util.List;

/** Writes holds to Redis, where the budget enforces them. */
public record Backoff(BoardRedis redis, BackoffPolicy policy) {
    private static final Script RECORD = Script.load("backoff/record");
    private static final Script RESTORE = Script.load("backoff/restore");

    public void record(BackoffSignal signal) {
        Duration boardWait = signal.boardWait();
        boolean exhausted = signal.kind() == BackoffSignal.Kind.EXHAUSTED;
        ScriptArgs args = new ScriptArgs()
                .with("method", signal.permit().method())
                .with("board_wide", signal.kind() == BackoffSignal.Kind.BOARD_DOWN)
                .with("policies", exhausted ? QuotaPolicies.encode(signal.policies()) : null)
                .with("failed", signal.isFailure())
                .with("granted", signal.permit().grantedMs())
                .with("wait", boardWait == null ? null : BackoffPolicy.jittered(boardWait))
                .with("reason", signal.reason())
                .add(policy.delays().toArray());
        signal.methodsToHold().forEach(method -> args.with(method.name(), true));
        redis.run(RECORD, args).expect("recorded");
    }

    /** The holds that a signal calls for, computed without Redis, to be restored later. */
    public List<Hold> estimate(BackoffSignal signal) {
        Duration boardWait = signal.boardWait();
        Duration wait = boardWait == null ? policy.after(1) : BackoffPolicy.jittered(boardWait);
        long untilMs = signal.permit().redisNowMs() + wait.toMillis();
        int attempts = signal.isFailure() ? 1 : 0;
        return signal.methodsToHold().stream()
                .map(method -> new Hold(method, attempts, untilMs, signal.reason()))
                .toList();
    }

    public void restore(List<Hold> holds) {
        ScriptArgs args = new ScriptArgs();
        holds.forEach(hold -> hold.addTo(args));
        redis.run(RESTORE, args).expect("restored");
    }
}
