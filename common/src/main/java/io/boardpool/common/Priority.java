package io.boardpool.common;

import java.util.Locale;

/** How soon a post goes out. Agents take turns within each priority, and none of the three starves. */
public enum Priority {
    URGENT,
    NORMAL,
    BULK;

    /** As Redis and JSON spell it. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
