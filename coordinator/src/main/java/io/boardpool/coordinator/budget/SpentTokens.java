package io.boardpool.coordinator.budget;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.redis.Args;
import io.boardpool.coordinator.redis.Redis;
import io.boardpool.coordinator.redis.Script;
import java.time.Duration;
import java.util.List;

/** Copies the tokens in use out of Redis and back, so that a long window need not be waited out after data loss. */
public final class SpentTokens {
    /** A quarantine waits out a window up to this long. The tokens of a longer one are kept outside Redis too. */
    public static final Duration LONGEST_WAITED_OUT = Duration.ofMinutes(5);

    private static final Script SPENT = Script.load("budget/spent");
    private static final Script RESTORE = Script.load("budget/restore");
    private static final int STEP = 500;

    /** {@code fromMs} is the time from which the token's window runs, on Redis's clock. */
    public record Spent(Method method, String id, long fromMs) {}

    private final Redis redis;

    public SpentTokens(Redis redis) {
        this.redis = redis;
    }

    /** The tokens whose window runs from this time or a later one, as that of every token in flight does. */
    public List<Spent> since(long fromMs) {
        return redis.run(SPENT, new Args().with("from", fromMs)).rows().stream()
                .map(row -> new Spent(Method.valueOf(row.text("method")), row.text("id"), row.number("from_ms")))
                .toList();
    }

    /** Adds those that Redis lacks. */
    public void restore(List<Spent> tokens) {
        for (int from = 0; from < tokens.size(); from += STEP) {
            Args args = new Args();
            tokens.subList(from, Math.min(from + STEP, tokens.size()))
                    .forEach(token -> args.add(token.method(), token.id(), token.fromMs()));
            redis.run(RESTORE, args);
        }
    }
}
