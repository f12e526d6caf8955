package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.PollState;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts the changes that only a scheduled read found. Such a change may just have come between two probes, so
 * the probe is asked once more before it is blamed.
 */
final class MissedChanges {
    private static final Logger LOG = LoggerFactory.getLogger(MissedChanges.class);
    private static final int KEEPS_MISSING = 3;

    private MissedChanges() {}

    static void suspect(PollState state, long changes, Duration crawlDelay, PollUpdate notes) {
        if (changes == 0) {
            return;
        }
        if (PollField.PROBE.text(state).equals(ProbeMode.OFF.word()) || PollField.PROBE_FAILURES.isIn(state)) {
            notes.set(PollField.MISSED, PollField.MISSED.number(state) + changes);
            return;
        }
        notes.set(PollField.MISS_SUSPECTS, PollField.MISS_SUSPECTS.number(state) + changes)
                .set(PollField.NEXT_PROBE_MS, state.nowMs() + crawlDelay.toMillis());
        if (PollField.EVENTS_HEAD.isIn(state)) {
            EventsProbe.confirmHead(state, notes);
        }
    }

    /** After a probe that gave a value. */
    static void settle(PollState state, boolean moved, PollUpdate notes) {
        long suspects = PollField.MISS_SUSPECTS.number(state);
        notes.clear(PollField.MISS_SUSPECTS);
        if (moved) {
            notes.clear(PollField.MISS_STREAK, PollField.PROBE_WARNING);
        } else if (suspects > 0) {
            long streak = PollField.MISS_STREAK.number(state) + 1;
            notes.set(PollField.MISSED, PollField.MISSED.number(state) + suspects)
                    .set(PollField.MISS_STREAK, streak);
            if (streak == KEEPS_MISSING) {
                String warning = "the probe /" + PollField.PROBE.text(state)
                        + " keeps missing changes that scheduled reads find."
                        + " To hear of them sooner, try another --probe or a shorter --read-interval";
                notes.set(PollField.PROBE_WARNING, warning);
                LOG.warn("Polling: {}.", warning);
            }
        }
    }
}
