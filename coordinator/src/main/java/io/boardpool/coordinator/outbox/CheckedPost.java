package io.boardpool.coordinator.outbox;

import io.boardpool.common.Priority;
import io.boardpool.common.internal.Digests;
import java.time.Duration;
import java.util.Map;

/**
 * A well-formed post.
 *
 * @param key empty if the agent gave none
 * @param digest of all that it writes, the same however the JSON is spelled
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
        Map<Mark, String> marks,
        WriteCall call,
        Handling handling) {

    /** The most characters of an excerpt. */
    public static final int EXCERPT = 60;

    /**
     * What the scripts need to know of its write.
     *
     * @param first whether it goes ahead of the account's other posts
     * @param content equal for posts whose items look alike, whoever sent them; empty if it makes no item
     * @param asAgent whether it goes out as its agent even if that has no secret, because its answer brings one
     * @param sharedAccount the account that signs it if its agent has no secret; or empty
     * @param repliesTo for a reply, the id on the stream of its thread; otherwise empty
     * @param opensThread whether its item is a new thread
     */
    public record Handling(
            boolean first,
            OnDoubt onDoubt,
            String content,
            boolean asAgent,
            String sharedAccount,
            Priority priority,
            String repliesTo,
            boolean opensThread) {}

    public enum Mark {
        /** The same value makes a duplicate if the digest is the same too, and is an error if not. */
        KEY,
        /** The same value within a day makes a duplicate if the digest is the same too. */
        TEXT,
        /** The same value makes a duplicate if the digest is that of the last post with it. */
        INTRODUCTION,
        /** The same value makes a duplicate. */
        ONCE;

        /** The name under which Redis has the mark with this value. */
        public String nameFor(String value) {
            return Digests.of(name(), value);
        }

        /** The value of {@link #KEY}. */
        public static String keyOf(String agent, String key) {
            return Digests.of(agent, key);
        }
    }
}
