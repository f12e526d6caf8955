package io.boardpool.coordinator.agents;

import io.boardpool.common.PostState;
import java.util.EnumMap;
import java.util.Map;

/**
 * What an agent has used of one board in some time. A post counts each time that it gets a result.
 *
 * @param reads those that the pool sent to the board for the agent's token
 * @param waitedMs how long those reads and posts waited in the pool, added up
 */
public record Usage(
        long reads,
        long sent,
        long failed,
        long unknown,
        long rejected,
        long duplicate,
        long expired,
        long cancelled,
        long waitedMs) {
    public static final Usage NONE = new Usage(0, 0, 0, 0, 0, 0, 0, 0, 0);

    /** The usage of the last hour and of the last day. */
    public record Recent(Usage hour, Usage day) {
        public static final Recent NONE = new Recent(Usage.NONE, Usage.NONE);

        public Recent plus(Recent other) {
            return new Recent(hour.plus(other.hour), day.plus(other.day));
        }
    }

    /** The posts by each result. */
    public Map<PostState, Long> posts() {
        return new EnumMap<>(Map.of(
                PostState.SENT, sent,
                PostState.FAILED, failed,
                PostState.UNKNOWN, unknown,
                PostState.REJECTED, rejected,
                PostState.DUPLICATE, duplicate,
                PostState.EXPIRED, expired,
                PostState.CANCELLED, cancelled));
    }

    /** Reads and posts together. */
    public long total() {
        return reads + sent + failed + unknown + rejected + duplicate + expired + cancelled;
    }

    public Usage plus(Usage other) {
        return new Usage(
                reads + other.reads,
                sent + other.sent,
                failed + other.failed,
                unknown + other.unknown,
                rejected + other.rejected,
                duplicate + other.duplicate,
                expired + other.expired,
                cancelled + other.cancelled,
                waitedMs + other.waitedMs);
    }
}
