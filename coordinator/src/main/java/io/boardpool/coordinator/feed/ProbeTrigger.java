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
        this(poll.textOr("probe_seen", ""), poll.textOr("probe_value", ""), poll.has("probe_deep"));
    }

    /** Once a change needs all pages, that holds until the read, whatever the probe shows meanwhile. */
    public PollUpdate see(String value, boolean allPages) {
        PollUpdate update = new PollUpdate().set("probe_seen", value);
        return allPages ? update.set("probe_deep", true) : update;
    }

    public boolean isMovedBy(PollUpdate update) {
        return !update.fields().getOrDefault("probe_seen", seen).equals(seen);
    }

    PollUpdate markHandled() {
        return new PollUpdate().set("probe_value", seen).clear("probe_deep");
    }
}
