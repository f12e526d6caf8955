package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.MissCount;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts the changes that only a scheduled read found. Such a change may just have come between two probes, so it is a
 * suspect until the probe has been sent once more.
 */
final class MissedChanges {
    private static final Logger LOG = LoggerFactory.getLogger(MissedChanges.class);
    private static final int WARN_AT_STREAK = 3;

    private MissedChanges() {}

    /** After a scheduled read that found changes. */
    static PollUpdate suspect(PollState state, Optional<Probe> probe, long changes, Duration crawlDelay) {
        MissCount missed = state.probe().missed();
        if (probe.isEmpty() || state.probe().failures().any()) {
            return missed.count(changes);
        }
        PollUpdate update = missed.suspect(changes).add(state.probe().sendAt(state.msAfter(crawlDelay)));
        return probe.get().position(state).isEmpty()
                ? update
                : update.add(probe.get().verifyPosition(state));
    }

    /** After a probe that gave a value. */
    static PollUpdate settle(MissCount missed, Probe probe, boolean moved) {
        if (moved || missed.suspects() <= 0) {
            return moved ? missed.endStreak() : missed.dropSuspects();
        }
        if (missed.streak() + 1 != WARN_AT_STREAK) {
            return missed.confirm(Optional.empty());
        }
        String warning = "the probe " + probe.route() + " keeps missing changes that scheduled reads find."
                + " To hear of them sooner, try another --probe or a shorter --read-interval";
        LOG.warn("Polling: {}.", warning);
        return missed.confirm(Optional.of(warning));
    }
}
