package io.boardpool.coordinator.backoff;

import io.boardpool.coordinator.budget.Token;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A reason to slow down, heard in answer to the request that {@code token} bought.
 *
 * @param boardWait the wait that the board asked for, if it did
 */
public record Setback(Token token, Kind kind, @Nullable Duration boardWait, String reason) {
    public enum Kind {
        /** The request worked, but the board asked for a pause. Holds this method and counts no failure. */
        ADVISED,
        /** A 429. Holds this method. */
        REFUSED,
        /** A 5xx or a network failure. Holds both methods. */
        BROKEN
    }
}
