package io.boardpool.coordinator.feed;

import io.boardpool.coordinator.redis.Fields;

/**
 * What the probe shows. A read is due while {@code seen} differs from {@code handled}.
 *
 * @param seen the value of the last probe; empty before the first
 * @param handled the value from before the last published read
 * @param needsAllPages whether the probe saw a change that page one does not reveal
 */
public record ProbeTrigger(String seen, String handled, boolean needsAllPages) {

    ProbeTrigger(Fields poll) {
        this(
                poll.optional("probe_seen").orElse(""),
                poll.optional("probe_value").orElse(""),
                poll.has("probe_deep"));
    }
}
