package io.boardpool.coordinator.feed;

import io.boardpool.coordinator.redis.Fields;
import java.util.Optional;

/**
 * When robots.txt and the board's published limits were read, and when they are read next.
 *
 * @param robotsDigest that of the robots.txt in force; empty until one was read
 * @param limitsReadMs when the limits were last read or given up on, or 0
 * @param limitsTries how often the present read of them was tried
 * @param refusedMs when any worker last got a 429, or 0
 * @param earliestRecheckMs before this, a 429 causes no further read of the limits
 */
public record RulesState(
        Optional<String> robotsDigest,
        long nextRobotsMs,
        FailureCount robotsFailures,
        long limitsReadMs,
        long limitsTries,
        long nextLimitsMs,
        long refusedMs,
        long earliestRecheckMs) {

    public RulesState(Fields poll) {
        this(
                poll.optional("robots"),
                poll.optionalNumber("next_robots_ms").orElse(0L),
                new FailureCount("robots", poll),
                poll.optionalNumber("instructions_ms").orElse(0L),
                poll.optionalNumber("instructions_tries").orElse(0L),
                poll.optionalNumber("next_instructions_ms").orElse(0L),
                poll.optionalNumber("refused_ms").orElse(0L),
                poll.optionalNumber("earliest_recheck_ms").orElse(0L));
    }
}
