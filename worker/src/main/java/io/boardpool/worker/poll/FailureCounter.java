package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.PollState;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and reports the failures in a row of one activity, so that a healthy probe cannot hide a failing read. */
final class FailureCounter {
    private static final Logger LOG = LoggerFactory.getLogger(FailureCounter.class);

    private final String activity;
    private final PollField count;
    private final PollField failing;
    private final PollSettings settings;

    FailureCounter(String activity, PollField count, PollField failing, PollSettings settings) {
        this.activity = activity;
        this.count = count;
        this.failing = failing;
        this.settings = settings;
    }

    /** Notes one more failure than {@code before} shows, and returns how long to wait. */
    Duration add(PollState before, PollFailure failure, PollUpdate notes) {
        long failures = count.number(before) + 1;
        // Where the shared hold is wait enough, the poller adds none, so that clearing the hold resumes polling.
        boolean covered = failure.boardSetTheWait() || (failure.heldThePool() && failures == 1);
        Duration wait = covered ? Duration.ZERO : settings.retryAfter(failures);
        notes.set(count, failures)
                .set(PollField.LAST_ERROR, String.valueOf(failure.getMessage()))
                .set(PollField.LAST_ERROR_AT_MS, before.nowMs());
        if (failures >= settings.backoff().maxAttempts()) {
            notes.set(failing, true);
            LOG.error(
                    "Polling is failing, and goes on. The {} failed {} times in a row: {}",
                    activity,
                    failures,
                    failure.getMessage());
        } else {
            LOG.warn("A {} failed: {}", activity, failure.getMessage());
        }
        return wait;
    }

    void reset(PollState before, PollUpdate notes) {
        if (failing.isIn(before)) {
            LOG.info("The {} works again.", activity);
        }
        notes.clear(count, failing);
    }
}
