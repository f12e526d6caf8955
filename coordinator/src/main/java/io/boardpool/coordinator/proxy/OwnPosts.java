package io.boardpool.coordinator.proxy;

import io.boardpool.coordinator.redis.Args;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Redis;
import io.boardpool.coordinator.redis.Script;
import java.time.Duration;

/** Tells every worker whether the pool's copy shows all posts that a proxy has answered. */
public final class OwnPosts {
    private static final Script ANSWERED = Script.load("proxy/answered");
    private static final Script HURRY = Script.load("proxy/hurry_read");

    private final Redis redis;

    public OwnPosts(Redis redis) {
        this.redis = redis;
    }

    /** Call before a caller is told that the outbox has sent its post. */
    public void answeredFromOutbox() {
        redis.run(ANSWERED, new Args());
    }

    /** Call before a caller gets the answer to a write that did not pass through the outbox. */
    public void answeredDirectly() {
        redis.run(ANSWERED, new Args().with("direct", true));
    }

    /** Lets the read that a post has asked for start after {@code delay} at the latest, whatever the gap between reads. */
    public void hurryRead(Duration delay) {
        redis.run(HURRY, new Args().with("delay", delay));
    }

    /** When the latest such post was answered, on Redis's clock, according to the leader's notes; 0 if there is none. */
    public static long latestMs(Fields notes) {
        return notes.number("proxy_posted_ms");
    }
}
