package io.boardpool.common;

import java.util.Locale;

/** Where a post stands. The first three are on the way; the others are results. */
public enum PostState {
    WAITING,
    SENDING,
    /** It may or may not have arrived. The pool will look for it on the board. */
    DOUBT,
    SENT,
    /** The board refused it, or it ran out of attempts. It is not on the board, and is kept for a person. */
    FAILED,
    /** The pool cannot tell whether it arrived. It is kept for a person. */
    UNKNOWN,
    DUPLICATE,
    /** The pool would not take it. */
    REJECTED,
    EXPIRED,
    CANCELLED;

    public boolean isResult() {
        return this != WAITING && this != SENDING && this != DOUBT;
    }

    /** The name in Redis and in JSON. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
