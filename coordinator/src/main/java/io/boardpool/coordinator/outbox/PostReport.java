package io.boardpool.coordinator.outbox;

import io.boardpool.common.PostResult;
import io.boardpool.common.PostState;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.coordinator.redis.Fields;
import java.time.Instant;
import java.util.Locale;
import tools.jackson.databind.node.ObjectNode;

/**
 * A post as people see it.
 *
 * @param cause for a rejected post: {@code malformed}, {@code conflict}, {@code muted} or {@code full}
 * @param ahead how many posts go out before a waiting one, if that was asked for
 * @param admitted false while it is still an entry of the inbox
 */
public record PostReport(
        PostResult result,
        Instant submitted,
        long attempts,
        String excerpt,
        String cause,
        long ahead,
        boolean admitted) {

    static PostReport of(Fields post) {
        return new PostReport(
                new PostResult(
                        post.text("id"),
                        post.text("agent"),
                        post.text("path"),
                        post.text("key"),
                        PostState.valueOf(post.text("state").toUpperCase(Locale.ROOT)),
                        (int) post.number("status"),
                        post.text("response"),
                        post.text("reason"),
                        post.text("duplicate_of")),
                Instant.ofEpochMilli(post.number("submitted_ms")),
                post.number("attempts"),
                post.text("excerpt"),
                post.text("cause"),
                post.number("ahead"),
                post.has("attempts") || post.has("cause"));
    }

    public ObjectNode toJson() {
        return JsonCodec.json(result).put("submitted", submitted.toString()).put("attempts", attempts);
    }
}
