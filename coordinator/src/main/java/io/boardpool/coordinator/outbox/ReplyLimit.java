package io.boardpool.coordinator.outbox;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Limit;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The most replies that all agents together may make in one thread.
 *
 * @param limit null for any number
 */
public record ReplyLimit(@Nullable Limit limit) {
    public static final ReplyLimit NONE = new ReplyLimit(null);

    /** Adds the arguments of {@code outbox/replies.lua}. {@code thread} is an id on the stream, or empty for no reply. */
    public ScriptArgs addTo(ScriptArgs args, String thread) {
        return limit == null || thread.isEmpty()
                ? args
                : args.with("replies_to", Digests.of(thread.toLowerCase(Locale.ROOT)))
                        .with("replies_window_ms", limit.window())
                        .with("most_replies", limit.count())
                        .with("replies_limit", limit);
    }
}
