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
            this(poll.textOr("last_error", ""), poll.numberOr("last_error_at_ms", 0));
        }
    }

    FailureCount(String activity, Fields poll) {
        this(activity, poll.numberOr(activity + "_failures", 0), poll.has(activity + "_failing"));
    }

    public FailureCount none() {
        return new FailureCount(activity, 0, false);
    }

    public boolean any() {
        return count > 0;
    }

    public PollUpdate fail(LastError error, boolean nowFailing) {
        PollUpdate update = increment().set("last_error", error.message()).set("last_error_at_ms", error.atMs());
        return nowFailing ? update.set(activity + "_failing", true) : update;
    }

    public PollUpdate reset() {
        return new PollUpdate().clear(activity + "_failures", activity + "_failing");
    }

    PollUpdate increment() {
        return new PollUpdate().set(activity + "_failures", count + 1);
    }
}
