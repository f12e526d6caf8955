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
                poll.optionalNumber("rereads").orElse(0L),
                poll.optionalNumber("reread_ms"),
                poll.optionalNumber("reread_for_ms"),
                poll.optional("cache_warning").orElse(""));
    }
}
