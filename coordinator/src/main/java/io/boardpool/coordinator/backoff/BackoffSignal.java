package io.boardpool.coordinator.backoff;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.Permit;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A reason to slow down, from the outcome of the request that used {@code permit}.
 *
 * @param boardWait the wait that the board asked for, if it did
 * @param policies for {@link Kind#EXHAUSTED}, the names that the quota may belong to; empty if the board gave none
 * @param scopes what to hold
 */
public record BackoffSignal(
        Permit permit,
        Kind kind,
        @Nullable Duration boardWait,
        String reason,
        List<String> policies,
        List<Scope> scopes) {

    /** Holds the permit's whole method, or both if the board is down. */
    public BackoffSignal(Permit permit, Kind kind, @Nullable Duration boardWait, String reason) {
        this(
                permit,
                kind,
                boardWait,
                reason,
                List.of(),
                kind == Kind.BOARD_DOWN
                        ? List.of(Scope.of(Method.GET), Scope.of(Method.POST))
                        : List.of(Scope.of(permit.method())));
    }

    /** True unless the board only asked for a pause. */
    public boolean isFailure() {
        return kind == Kind.REFUSED || kind == Kind.BOARD_DOWN;
    }

    public enum Kind {
        /** The request worked, but the board asked for a pause. Counts no failure. */
        WAIT_REQUESTED,
        /** A policy's quota is used up. Spares the other method if its responses name only other policies. */
        EXHAUSTED,
        /** A 429, or a refusal that means the same. */
        REFUSED,
        /** A 5xx or a network failure. */
        BOARD_DOWN
    }
}
