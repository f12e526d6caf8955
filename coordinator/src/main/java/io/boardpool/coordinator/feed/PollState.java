package io.boardpool.coordinator.feed;

import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.redis.Fields;

/**
 * The leader's notes at one moment.
 *
 * @param notes the {@code poll} hash
 * @param facts Redis's clock, and what the rest of the pool wants of the leader
 */
public record PollState(Fields notes, Fields facts, Ticker ticker, long loadedAtNanos) {

    /** Redis's clock now, worked out locally. */
    public long nowMs() {
        return facts.number("now") + ticker.since(loadedAtNanos).toMillis();
    }

    public ReadSchedule schedule() {
        return new ReadSchedule(notes);
    }

    /** From when a complete read can settle another post in doubt; {@code Long.MAX_VALUE} if none waits for one. */
    public long firstDoubtMs() {
        return facts.has("doubt_ms") ? facts.number("doubt_ms") : Long.MAX_VALUE;
    }

    /** True if the last complete read can settle a post in doubt. */
    public boolean canSettleDoubts() {
        return facts.has("doubts_ready");
    }

    public boolean hasBaseline() {
        return facts.has("baseline");
    }
}
