package io.boardpool.coordinator.budget;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.time.Duration;
import java.util.List;

/** Copies the permits in use out of Redis and back, so that a long window need not be waited out after data loss. */
public record SpentPermits(BoardRedis redis) {
    /** A quarantine waits out a window up to this long. The permits of a longer one are kept outside Redis too. */
    public static final Duration MAX_QUARANTINED_WINDOW = Duration.ofMinutes(5);

    private static final Script SPENT = Script.load("budget/spent");
    private static final Script RESTORE = Script.load("budget/restore");
    private static final int STEP = 500;

    /**
     * One permit in use.
     *
     * @param id its {@link Permit#entry}
     * @param fromMs the time from which its window runs, on Redis's clock
     */
    public record Spent(Method method, String id, long fromMs) {}

    /** Of the methods with a long window, the permits whose window runs from this time or later, which includes every permit in flight. */
    public List<Spent> since(long fromMs) {
        return redis
                .run(SPENT, new ScriptArgs().with("from", fromMs).with("waited_out", MAX_QUARANTINED_WINDOW))
                .expect("spent")
                .rows()
                .stream()
                .map(row -> new Spent(
                        Method.valueOf(row.required("method")), row.required("id"), row.requiredNumber("from_ms")))
                .toList();
    }

    /** Adds those that Redis lacks, and keeps them for at least that window. */
    public void restore(List<Spent> permits, Duration window) {
        for (int from = 0; from < permits.size(); from += STEP) {
            ScriptArgs args = new ScriptArgs().with("keep", window);
            permits.subList(from, Math.min(from + STEP, permits.size()))
                    .forEach(permit -> args.add(permit.method(), permit.id(), permit.fromMs()));
            redis.run(RESTORE, args).expect("restored");
        }
    }
}
