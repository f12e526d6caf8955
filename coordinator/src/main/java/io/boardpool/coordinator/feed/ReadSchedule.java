package io.boardpool.coordinator.feed;

import io.boardpool.coordinator.redis.Fields;
import java.util.OptionalLong;

/**
 * When the board is read next, for the leader and for the status alike. Times are on Redis's clock.
 *
 * @param poll the {@code poll} hash
 */
public record ReadSchedule(Fields poll) {

    /** When the next read may begin, which can be in the past. Empty while robots.txt disallows reading. */
    public OptionalLong dueAtMs() {
        if (!poll.text("blocked").isEmpty()) {
            return OptionalLong.empty();
        }
        long wanted;
        if (poll.has("force_read")) {
            wanted = 0;
        } else if (poll.has("retry_read_ms")) {
            wanted = poll.number("retry_read_ms");
        } else {
            wanted = isTriggered() ? 0 : Math.min(poll.number("next_read_ms"), extraReadAtMs());
        }
        return OptionalLong.of(Math.max(wanted, poll.number("earliest_read_ms")));
    }

    /** Whether the probe has shown something since the last read. */
    public boolean isTriggered() {
        return !poll.text("probe_seen").equals(poll.text("probe_value"));
    }

    /** Whether the probe is the only reason for a read at this time. */
    public boolean isOnlyTriggered(long nowMs) {
        return isTriggered() && poll.number("next_read_ms") > nowMs && !hasOtherReason(nowMs);
    }

    /** Whether the schedule is the only reason for a read at this time. */
    public boolean isOnlyScheduled(long nowMs) {
        return !isTriggered() && !hasOtherReason(nowMs);
    }

    private boolean hasOtherReason(long nowMs) {
        return poll.has("force_read") || poll.has("retry_read_ms") || poll.has("reread_ms") || extraReadAtMs() <= nowMs;
    }

    /** While a cache serves an old copy, posts in doubt wait for the reread, or they would cause a read in every gap. */
    private long extraReadAtMs() {
        if (poll.has("reread_ms")) {
            return poll.number("reread_ms");
        }
        return poll.has("read_back_ms") ? poll.number("read_back_ms") : Long.MAX_VALUE;
    }
}
