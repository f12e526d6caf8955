package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.FailureCount;
import io.boardpool.coordinator.feed.PollUpdate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and logs the failures in a row of one activity. */
record FailurePolicy(String activity, PollSettings settings) {
    private static final Logger LOG = LoggerFactory.getLogger(FailurePolicy.class);

    /** Adds one more failure to {@code update}, and returns when to try again. */
    long add(FailureCount before, PollFailure failure, long nowMs, PollUpdate update) {
        long failures = before.count() + 1;
        String message = String.valueOf(failure.getMessage());
        boolean failing = failures >= settings.backoff().maxAttempts();
        update.add(before.fail(new FailureCount.LastError(message, nowMs), failing));
        if (failing) {
            LOG.error(
                    "Polling is failing, and goes on. The {} failed {} times in a row: {}",
                    activity,
                    failures,
                    message);
        } else {
            LOG.warn("A {} failed: {}", activity, message);
        }
        // Where the pool's hold is long enough, the poller adds no wait, so that clearing the hold resumes polling.
        boolean held =
                failure.isAnswer(answer -> answer.boardWait() != null) || (failure.heldThePool() && failures == 1);
        return held ? nowMs : nowMs + settings.retryAfter(failures).toMillis();
    }

    PollUpdate reset(FailureCount before) {
        if (before.failing()) {
            LOG.info("The {} works again.", activity);
        }
        return before.reset();
    }
}
