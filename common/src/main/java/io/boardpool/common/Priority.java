package io.boardpool.common;

import io.boardpool.common.internal.Text;
import java.util.Locale;
import java.util.stream.Stream;

/** How soon a post goes out. Agents take turns within each priority, and none of the three starves. */
public enum Priority {
    URGENT,
    NORMAL,
    BULK;

    /**
     * Reads a {@link #word}. The empty text stands for {@link #NORMAL}.
     *
     * @throws IllegalArgumentException with a message that can follow "priority is "
     */
    public static Priority parse(String word) {
        return word.isEmpty()
                ? NORMAL
                : Stream.of(values())
                        .filter(priority -> priority.word().equals(word))
                        .findFirst()
                        .orElseThrow(() ->
                                new IllegalArgumentException(Text.quoted(word) + ". Use urgent, normal or bulk."));
    }

    /** As Redis and JSON spell it. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
