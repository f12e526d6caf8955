package io.boardpool.coordinator.feed;

import io.boardpool.coordinator.redis.Fields;
import java.util.Optional;

/**
 * Which probe is in use, and when it is sent next.
 *
 * @param flag the value of {@code --probe} that it was chosen by
 * @param name empty until the leader has chosen one
 * @param note why no better one is in use
 * @param retryBestMs when the best one is tried again
 * @param earliestLongPollMs what {@code earliest_read_ms} was before a proxy lowered it; no long poll starts earlier
 * @param routeFailures those of its failures that may be the route's own fault, which a 429 is not
 * @param firstRouteFailureMs the time of the first of those
 */
public record ProbeState(
        String flag,
        String name,
        String note,
        Optional<Long> retryBestMs,
        long nextMs,
        long earliestLongPollMs,
        long routeFailures,
        long firstRouteFailureMs,
        FailureCount failures,
        MissCount missed) {

    public ProbeState(Fields poll) {
        this(
                poll.textOr("probe_mode", ""),
                poll.textOr("probe", ""),
                poll.textOr("probe_note", ""),
                poll.optionalNumber("probe_retry_ms"),
                poll.numberOr("next_probe_ms", 0),
                poll.numberOr("earliest_listen_ms", 0),
                poll.numberOr("probe_strikes", 0),
                poll.numberOr("probe_failing_since_ms", 0),
                new FailureCount("probe", poll),
                new MissCount(poll));
    }

    /** Starts again from the best probe that the flag allows. */
    public PollUpdate restart(String newFlag, String best) {
        return use(best).set("probe_mode", newFlag).clear("probe_retry_ms", "probe_note");
    }

    /** The best probe is tried again at the earliest time that any step down has named. */
    public PollUpdate stepDown(String next, String why, long retryMs) {
        return use(next)
                .set("probe_note", note.isEmpty() ? why : note + "; " + why)
                .set("probe_retry_ms", Math.min(retryMs, retryBestMs.orElse(retryMs)));
    }

    /** Sets a time that has long passed. */
    public PollUpdate retryBestNow() {
        return new PollUpdate().set("probe_retry_ms", 1);
    }

    public PollUpdate sendAt(long ms) {
        return new PollUpdate().set("next_probe_ms", ms);
    }

    public PollUpdate countRouteFailure(long nowMs) {
        PollUpdate update = new PollUpdate().set("probe_strikes", routeFailures + 1);
        return routeFailures == 0 ? update.set("probe_failing_since_ms", nowMs) : update;
    }

    public PollUpdate clearRouteFailures() {
        return new PollUpdate().clear("probe_strikes", "probe_failing_since_ms");
    }

    private PollUpdate use(String probe) {
        return clearRouteFailures()
                .add(failures.reset())
                .add(missed.dropSuspects())
                .set("probe", probe)
                .clear("next_probe_ms");
    }
}
