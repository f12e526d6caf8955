package io.boardpool.common.internal;

import java.util.regex.Pattern;

/** The ids of Redis's stream entries, which are also the ids of posts. */
public final class StreamIds {
    private static final Pattern FORM = Pattern.compile("[0-9]{1,18}-[0-9]{1,18}");

    private StreamIds() {}

    public static boolean isValid(String text) {
        return FORM.matcher(text).matches();
    }

    /** When the entry was added, on Redis's clock. */
    public static long millisOf(String id) {
        return Long.parseLong(id.substring(0, id.indexOf('-')));
    }
}
