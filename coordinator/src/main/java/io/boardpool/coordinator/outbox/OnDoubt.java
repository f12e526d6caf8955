package io.boardpool.coordinator.outbox;

/** What becomes of a post that may or may not have arrived. */
public enum OnDoubt {
    /** It is looked for after the next complete read. */
    LOOK,
    /** It is sent again, because the board recognises its key. */
    RESEND,
    /** It becomes unknown. */
    ASK
}
