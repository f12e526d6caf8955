package io.boardpool.coordinator.feed;

import io.boardpool.coordinator.redis.Fields;

/**
 * The failures in a row of one activity. Each has its own count, so that a healthy probe cannot hide a failing read.
 *
 * @param activity the prefix of its fields
 * @param failing whether the count has reached {@code --max-attempts}
 */
public record FailureCount(String activity, long count, boolean failing) {

    /** The latest failure of any activity. The message is empty and the time 0 if there was none. */
    public record LastError(String message, long atMs) {
        public LastError(Fields poll) {
            this(
                    poll.optional("last_error").orElse(""),
                    poll.optionalNumber("last_error_at_ms").orElse(0L));
        }
    }

    FailureCount(String activity, Fields poll) {
        this(activity, poll.optionalNumber(activity + "_failures").orElse(0L), poll.has(activity + "_failing"));
    }

    public boolean any() {
        return count > 0;
    }
}
