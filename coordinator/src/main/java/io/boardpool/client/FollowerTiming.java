package io.boardpool.client;

import java.time.Duration;

/**
 * A member's timing.
 *
 * @param lease how long after its last sign of life a member counts as dead
 * @param pause the wait before looking or trying again; it must stay well below Redis's timeout
 */
record FollowerTiming(Duration lease, Duration pause) {
    static final FollowerTiming STANDARD = new FollowerTiming(Duration.ofSeconds(30), Duration.ofSeconds(1));

    Duration heartbeat() {
        return lease.dividedBy(6);
    }

    Duration afterAttempt(long attempt) {
        return pause.multipliedBy(1L << (attempt - 1));
    }
}
