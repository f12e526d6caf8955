package io.boardpool.coordinator.feed;

import io.boardpool.coordinator.redis.Fields;
import java.util.Optional;

/**
 * The changes that only a scheduled read found.
 *
 * @param suspects those that the last such read found; they count as missed if the next probe shows no change
 * @param streak how many such reads there were since the probe last caught a change
 * @param warning for the status, or empty
 */
public record MissCount(long total, long suspects, long streak, String warning) {

    MissCount(Fields poll) {
        this(
                poll.numberOr("missed", 0),
                poll.numberOr("miss_suspects", 0),
                poll.numberOr("miss_streak", 0),
                poll.textOr("probe_warning", ""));
    }

    public PollUpdate count(long changes) {
        return new PollUpdate().set("missed", total + changes);
    }

    public PollUpdate suspect(long changes) {
        return new PollUpdate().set("miss_suspects", suspects + changes);
    }

    /** The probe did miss the suspects. */
    public PollUpdate confirm(Optional<String> newWarning) {
        PollUpdate update = dropSuspects().add(count(suspects)).set("miss_streak", streak + 1);
        return newWarning.map(text -> update.set("probe_warning", text)).orElse(update);
    }

    /** The probe caught a change. */
    public PollUpdate endStreak() {
        return dropSuspects().clear("miss_streak", "probe_warning");
    }

    public PollUpdate dropSuspects() {
        return new PollUpdate().clear("miss_suspects");
    }
}
