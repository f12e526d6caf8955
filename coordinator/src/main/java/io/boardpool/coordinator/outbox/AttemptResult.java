package io.boardpool.coordinator.outbox;

/**
 * How an attempt went.
 *
 * @param status the board's status, or 0
 * @param response the board's answer, without any secret
 * @param boardSetTheWait whether the shared hold is the whole wait before another attempt
 */
public record AttemptResult(Kind kind, int status, String response, String reason, boolean boardSetTheWait) {
    public enum Kind {
        SENT,
        /** Refused for good. */
        FAILED,
        /** Certainly not on the board, and worth another try. */
        AGAIN,
        /** Stopped before the board could judge it, so the attempt does not count. */
        TURNED_AWAY,
        DOUBT
    }
}
