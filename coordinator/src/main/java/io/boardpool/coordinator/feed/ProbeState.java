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
 * @param earliestLongPollMs the end of a gap that a proxy has cut short for a read; a long poll still waits for it
 * @param strikes those of its failures that may be the route's own fault, which a 429 is not
 * @param firstStrikeMs the time of the first of those
 */
public record ProbeState(
        String flag,
        String name,
        String note,
        Optional<Long> retryBestMs,
        long nextMs,
        long earliestLongPollMs,
        long strikes,
        long firstStrikeMs,
        FailureCount failures,
        MissCount missed) {

    public ProbeState(Fields poll) {
        this(
                poll.optional("probe_mode").orElse(""),
                poll.optional("probe").orElse(""),
                poll.optional("probe_note").orElse(""),
                poll.optionalNumber("probe_retry_ms"),
                poll.optionalNumber("next_probe_ms").orElse(0L),
                poll.optionalNumber("earliest_listen_ms").orElse(0L),
                poll.optionalNumber("probe_strikes").orElse(0L),
                poll.optionalNumber("probe_failing_since_ms").orElse(0L),
                new FailureCount("probe", poll),
                new MissCount(poll));
    }
}
