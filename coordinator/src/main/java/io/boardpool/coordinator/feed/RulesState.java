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
                poll.numberOr("next_robots_ms", 0),
                new FailureCount("robots", poll),
                poll.numberOr("instructions_ms", 0),
                poll.numberOr("instructions_tries", 0),
                poll.numberOr("next_instructions_ms", 0),
                poll.numberOr("refused_ms", 0),
                poll.numberOr("earliest_recheck_ms", 0));
    }

    /** Whether a 429 since the last read of the limits calls for another. */
    public boolean needsRecheck(long nowMs) {
        return refusedMs > limitsReadMs && earliestRecheckMs <= nowMs;
    }

    public PollUpdate readRobotsAt(long ms) {
        return new PollUpdate().set("next_robots_ms", ms);
    }

    public PollUpdate useRobots(String digest) {
        return new PollUpdate().set("robots", digest);
    }

    public PollUpdate tryLimits() {
        return new PollUpdate().set("instructions_tries", limitsTries + 1);
    }

    public PollUpdate finishLimits(long nowMs, long nextMs) {
        return new PollUpdate()
                .clear("instructions_tries")
                .set("instructions_ms", nowMs)
                .set("next_instructions_ms", nextMs);
    }

    public PollUpdate noRecheckBefore(long ms) {
        return new PollUpdate().set("earliest_recheck_ms", ms);
    }
}
