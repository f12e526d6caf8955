package io.boardpool.coordinator.election;

/** Redis refused a leader-only call, because the caller's term is over. Nothing was written. */
public final class NotLeaderException extends RuntimeException {
    public NotLeaderException() {
        super("This worker no longer leads");
    }
}
