package io.boardpool.coordinator.proxy;

import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.time.Duration;

/** Tells every worker whether the pool's copy shows all posts that a proxy has answered. */
public record ProxiedPosts(BoardRedis redis) {
    private static final Script ANSWERED = Script.load("proxy/answered");
    private static final Script HURRY = Script.load("proxy/hurry_read");

    /** Call before a caller is told that the outbox has sent its post. */
    public void answeredFromOutbox() {
        redis.run(ANSWERED, new ScriptArgs()).expect("recorded");
    }

    /** Call before a caller gets the answer to a write that did not pass through the outbox. */
    public void answeredDirectly() {
        redis.run(ANSWERED, new ScriptArgs().with("direct", true)).expect("recorded");
    }

    /** Lets the read that a post has asked for start after {@code delay} at the latest, whatever the gap between reads. */
    public void shortenReadGap(Duration delay) {
        redis.run(HURRY, new ScriptArgs().with("delay", delay)).expect("done");
    }
}
