package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.PollState;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts the changes that only a scheduled read found. Such a change may just have come between two probes, so
 * the probe is asked once more before it is blamed.
 */
final class Misses {
    private static final Logger LOG = LoggerFactory.getLogger(Misses.class);
    private static final int KEEPS_MISSING = 3;

    private Misses() {}

    static void suspect(PollState state, long changes, Duration crawlDelay, Notes notes) {
        if (changes == 0) {
            return;
        }
        if (Note.PROBE.text(state).equals(ProbeMode.OFF.word()) || Note.PROBE_FAILURES.isIn(state)) {
            notes.set(Note.MISSED, Note.MISSED.number(state) + changes);
            return;
        }
        notes.set(Note.MISS_SUSPECTS, Note.MISS_SUSPECTS.number(state) + changes)
                .set(Note.NEXT_PROBE_MS, state.nowMs() + crawlDelay.toMillis());
        if (Note.EVENTS_HEAD.isIn(state)) {
            EventsProbe.confirmHead(state, notes);
        }
    }

    /** After a probe that gave a value. */
    static void settle(PollState state, boolean moved, Notes notes) {
        long suspects = Note.MISS_SUSPECTS.number(state);
        notes.clear(Note.MISS_SUSPECTS);
        if (moved) {
            notes.clear(Note.MISS_STREAK, Note.PROBE_WARNING);
        } else if (suspects > 0) {
            long streak = Note.MISS_STREAK.number(state) + 1;
            notes.set(Note.MISSED, Note.MISSED.number(state) + suspects).set(Note.MISS_STREAK, streak);
            if (streak == KEEPS_MISSING) {
                String warning =
                        "the probe /" + Note.PROBE.text(state) + " keeps missing changes that scheduled reads find."
                                + " To hear of them sooner, try another --probe or a shorter --read-interval";
                notes.set(Note.PROBE_WARNING, warning);
                LOG.warn("Polling: {}.", warning);
            }
        }
    }
}
