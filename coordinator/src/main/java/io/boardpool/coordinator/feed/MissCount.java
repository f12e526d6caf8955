package io.boardpool.coordinator.feed;

import io.boardpool.coordinator.redis.Fields;

/**
 * The changes that only a scheduled read found.
 *
 * @param suspects those of the last such read, until the next probe shows whether it would have seen them
 * @param streak how many such reads there were since the probe last caught a change
 * @param warning for the status, or empty
 */
public record MissCount(long total, long suspects, long streak, String warning) {

    MissCount(Fields poll) {
        this(
                poll.optionalNumber("missed").orElse(0L),
                poll.optionalNumber("miss_suspects").orElse(0L),
                poll.optionalNumber("miss_streak").orElse(0L),
                poll.optional("probe_warning").orElse(""));
    }
}
