package io.boardpool.coordinator.outbox;

import java.time.Duration;
import java.util.Map;

/**
 * A well-formed post.
 *
 * @param key empty if the agent gave none
 * @param digest of the path and the body, the same however the JSON is spelled
 * @param marks the values by which a later post is recognised as a repeat of this one
 */
public record CheckedPost(
        String agent,
        String path,
        String body,
        String key,
        Duration ttl,
        String excerpt,
        String digest,
        Map<Mark, String> marks) {

    public enum Mark {
        /** The same value makes a duplicate if the digest is the same too, and is an error if not. */
        KEY,
        /** The same value within a day makes a duplicate if the digest is the same too. */
        TEXT,
        /** The same value makes a duplicate if the digest is that of the last post with it. */
        INTRODUCTION,
        /** The same value makes a duplicate. */
        ONCE
    }
}
