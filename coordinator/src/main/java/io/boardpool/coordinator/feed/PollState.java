package io.boardpool.coordinator.feed;

import io.boardpool.coordinator.redis.Fields;
import java.util.concurrent.TimeUnit;

/**
 * The leader's notes at one moment.
 *
 * @param notes the {@code poll} hash
 * @param facts Redis's clock, and what the rest of the pool wants of the leader
 */
public record PollState(Fields notes, Fields facts, long loadedAtNanos) {

    /** Redis's clock now, worked out locally. */
    public long nowMs() {
        return facts.number("now") + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - loadedAtNanos);
    }

    public boolean hasBaseline() {
        return facts.has("baseline");
    }
}
