package io.boardpool.coordinator.outbox;

/**
 * How an attempt went.
 *
 * @param status the board's status, or 0
 * @param response the board's answer, without any secret
 * @param boardSetTheWait whether the board named a wait, so that the post needs no backoff beyond the shared hold
 * @param reason for a post that is {@link Kind#SENT}, empty unless the board does not show it yet
 * @param item the id that the post has on the change stream, or empty
 */
public record AttemptResult(
        Kind kind, int status, String response, String reason, boolean boardSetTheWait, String item) {
    public AttemptResult(Kind kind, int status, String response, String reason, boolean boardSetTheWait) {
        this(kind, status, response, reason, boardSetTheWait, "");
    }

    public enum Kind {
        SENT,
        /** The board refused it, and would again. */
        FAILED,
        /** Certainly not on the board, and worth another attempt. */
        RETRY,
        /** As {@link #RETRY}, but it was stopped before the board could judge it, so the attempt does not count. */
        TURNED_AWAY,
        DOUBT
    }
}
