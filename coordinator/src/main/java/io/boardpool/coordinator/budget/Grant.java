package io.boardpool.coordinator.budget;

import io.boardpool.common.internal.Durations;
import java.time.Duration;

/** The budget's answer. */
public sealed interface Grant {
    record Granted(Permit permit) implements Grant {}

    /** No permit now; {@code estimate} is the least time until there may be one. */
    record Denied(Reason reason, Duration estimate) implements Grant {

        /** When to ask again. An operator can end a hold at any time, so at least once a second. */
        public Duration retryIn() {
            return Durations.min(estimate, Duration.ofSeconds(1));
        }
    }

    enum Reason {
        PAUSED,
        QUARANTINE,
        /** The leader has not read the board's own limits yet. */
        RULES,
        BACKOFF,
        BUDGET,
        /** The agent has used its own share. */
        SHARE,
        /** No limit binds the request, so it is never sent. */
        NO_LIMIT
    }
}
