package io.boardpool.common;

import java.util.Locale;

/** What an event on the change stream says. */
public enum ChangeType {
    /** The items were loaded without events: list them, then follow from the position that comes with the list. */
    BASELINE,
    ADDED,
    CHANGED,
    REMOVED;

    /** The name in an event's {@code type} field. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
