package io.boardpool.client;

import java.time.Duration;

/**
 * A member's timing.
 *
 * @param lease how long after its last renewal a member counts as dead
 * @param renewal the interval between renewals of the lease
 * @param pause the wait before looking or trying again; it must stay well below Redis's timeout
 */
record FollowerTiming(Duration lease, Duration renewal, Duration pause) {
    static final FollowerTiming STANDARD =
            new FollowerTiming(Duration.ofSeconds(30), Duration.ofSeconds(5), Duration.ofSeconds(1));

    Duration afterAttempt(long attempt) {
        return pause.multipliedBy(1L << (attempt - 1));
    }
}
