package io.boardpool.coordinator.budget;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Limit;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.redis.Args;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.Redis;
import io.boardpool.coordinator.redis.Script;
import java.util.Map;

/** What the board has said about how it wants to be treated, kept for all workers. */
public final class Rulebook {
    private static final Script PUBLISH = Script.load("budget/publish_limits");

    private final Redis redis;

    public Rulebook(Redis redis) {
        this.redis = redis;
    }

    /**
     * Puts the board's limits in force beside the configured ones. Until the first call, no post is sent.
     *
     * @param limits all with one window; empty if the board's text gave none
     * @param note for people: what was found
     */
    public void publish(Map<Method, Limit> limits, String note) {
        Args args = new Args().with("note", note);
        limits.forEach(
                (method, limit) -> args.with(method.name(), limit.count()).with("window", limit.window()));
        redis.run(PUBLISH, args);
    }

    public void storeRobots(String text) {
        redis.call(commands -> commands.set(redis.key(Key.ROBOTS), text));
    }

    /** Empty if there is none. */
    public String robots() {
        return requireNonNullElse(redis.call(commands -> commands.get(redis.key(Key.ROBOTS))), "");
    }
}
