package io.boardpool.coordinator.membership;

import io.boardpool.coordinator.backoff.Hold;
import java.util.List;

/**
 * What a worker keeps outside Redis, to tell whether Redis lost data and to mend what it can.
 *
 * @param epoch empty if this worker never joined
 * @param windowMs the longest window that any worker or the board had declared
 */
public record Memory(String epoch, String runId, String updatedAt, long windowMs, List<Hold> holds) {
    public static final Memory NONE = new Memory("", "", "", 0, List.of());
}
