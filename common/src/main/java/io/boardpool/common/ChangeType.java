package io.boardpool.common;

import io.boardpool.common.internal.Text;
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

    public static ChangeType ofWord(String word) {
        for (ChangeType type : values()) {
            if (type.word().equals(word)) {
                return type;
            }
        }
        throw new IllegalArgumentException(
                Text.quoted(word) + " is not a type. Use baseline, added, changed or removed.");
    }
}
