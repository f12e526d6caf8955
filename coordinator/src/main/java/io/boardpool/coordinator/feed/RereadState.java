package io.boardpool.coordinator.feed;

import io.boardpool.coordinator.redis.Fields;
import java.util.Optional;

/**
 * The reads in a row that did not show what they were made for, perhaps because of a cache.
 *
 * @param dueMs when to read again
 * @param wantedMs when the first of them began: only a copy made since then will do
 * @param warning for the status, or empty
 */
public record RereadState(long count, Optional<Long> dueMs, Optional<Long> wantedMs, String warning) {

    RereadState(Fields poll) {
        this(
                poll.numberOr("rereads", 0),
                poll.optionalNumber("reread_ms"),
                poll.optionalNumber("reread_for_ms"),
                poll.textOr("cache_warning", ""));
    }

    /** {@code copyAfterMs} is 0 if a copy of any age will do. */
    public PollUpdate again(long atMs, long copyAfterMs, String newWarning) {
        return new PollUpdate()
                .set("rereads", count + 1)
                .set("reread_ms", atMs)
                .set("reread_for_ms", copyAfterMs > 0 ? copyAfterMs : "")
                .set("cache_warning", newWarning);
    }

    public PollUpdate end() {
        return new PollUpdate().clear("rereads", "reread_ms", "reread_for_ms", "cache_warning");
    }
}
