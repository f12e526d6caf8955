package io.boardpool.client;

/** Why a group has missed changes. The remedy is the same for each: list the items again. */
public enum Gap {
    /** The pool loaded the board without events. It does so in each new epoch, after Redis may have lost data. */
    BASELINE,
    /** Changes were dropped from the stream before the group had finished them. */
    TRIMMED,
    /** The group or the stream vanished from Redis, and with it the record of what was unfinished. */
    RESET
}
