package io.boardpool.coordinator.outbox;

import io.boardpool.common.PostResult;
import io.boardpool.common.PostState;
import io.boardpool.common.Priority;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.coordinator.redis.Fields;
import java.time.Instant;
import java.util.Locale;
import tools.jackson.databind.node.ObjectNode;

/**
 * A post as Redis holds it. A text that does not apply is empty.
 *
 * @param body only for a post that is being sent, read back or shown whole, since it can be large
 * @param call under the same condition
 * @param cause for a rejected post: {@code malformed}, {@code conflict}, {@code muted}, {@code loop} or {@code full}. For a sent one
 *     that the board does not show yet: {@code pending}
 * @param checkAfterMs only for a post that is being read back: the time by Redis's clock after which a read counts
 * @param ahead how many posts go out before a waiting one, if that was asked for
 * @param admitted false while it is still an entry of the inbox
 * @param account who signs it, or empty if that is not known
 * @param review {@code pending} or {@code approved}, for a post that was held for a person
 */
public record StoredPost(
        PostResult result,
        String body,
        WriteCall call,
        Instant submitted,
        int attempts,
        String excerpt,
        String cause,
        long checkAfterMs,
        long ahead,
        boolean admitted,
        String account,
        Priority priority,
        String review) {

    /** Scripts always give the id and the state. The rest depends on the state, and an operator may have deleted it. */
    static StoredPost decode(Fields post) {
        return new StoredPost(
                new PostResult(
                        post.required("id"),
                        post.textOr("agent", ""),
                        post.textOr("path", ""),
                        post.textOr("key", ""),
                        stateOf(post),
                        (int) post.numberOr("status", 0),
                        post.textOr("response", ""),
                        post.textOr("reason", ""),
                        post.textOr("duplicate_of", ""),
                        post.textOr("item", "")),
                post.textOr("body", ""),
                new WriteCall(
                        post.textOr("write", ""),
                        post.textOr("args", ""),
                        post.textOr("section", ""),
                        post.textOr("thread", "")),
                Instant.ofEpochMilli(post.numberOr("submitted_ms", 0)),
                (int) post.numberOr("attempts", 0),
                post.textOr("excerpt", ""),
                post.textOr("cause", ""),
                post.numberOr("check_after_ms", 0),
                post.numberOr("ahead", 0),
                post.has("attempts") || post.has("cause"),
                post.textOr("account", ""),
                JsonCodec.priority(post.textOr("priority", "")),
                post.textOr("review", ""));
    }

    public static PostState stateOf(Fields post) {
        return PostState.valueOf(post.required("state").toUpperCase(Locale.ROOT));
    }

    public String id() {
        return result.id();
    }

    public String agent() {
        return result.agent();
    }

    public String path() {
        return result.path();
    }

    /** Whether the board took it and does not show it yet. Its response may then hold a challenge. */
    public boolean isPending() {
        return cause.equals("pending");
    }

    public boolean awaitsReview() {
        return review.equals("pending") && !result.state().isResult();
    }

    public boolean isApproved() {
        return review.equals("approved");
    }

    public ObjectNode toJson() {
        ObjectNode json =
                JsonCodec.json(result).put("submitted", submitted.toString()).put("attempts", attempts);
        if (priority != Priority.NORMAL) {
            json.put("priority", priority.word());
        }
        return review.isEmpty() ? json : json.put("review", review);
    }
}
