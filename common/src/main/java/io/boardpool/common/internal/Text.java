package io.boardpool.common.internal;

import java.util.HexFormat;

/** Makes strangers' text safe to show in a terminal or a log. */
public final class Text {
    private Text() {}

    /** One line of at most {@code most} characters, with nothing that could control a terminal or reorder the line. */
    public static String printable(String text, int most) {
        StringBuilder shown = new StringBuilder();
        int[] points = text.codePoints().limit(most + 1L).toArray();
        int kept = points.length > most ? most - 1 : points.length;
        for (int i = 0; i < kept; i++) {
            int point = points[i];
            shown.appendCodePoint(Character.isWhitespace(point) ? ' ' : isUnsafe(point) ? '\uFFFD' : point);
        }
        return kept < points.length ? shown + "…" : shown.toString();
    }

    /** A short, printable excerpt in quotes, for error messages. */
    public static String quoted(String text) {
        return "'" + printable(text, 80) + "'";
    }

    /** Replaces what {@link #printable} would drop by JSON escapes, and so loses nothing. */
    public static String escaped(String text) {
        StringBuilder escaped = null;
        int copied = 0;
        for (int i = 0; i < text.length(); ) {
            int point = text.codePointAt(i);
            if (isUnsafe(point)) {
                escaped = escaped == null ? new StringBuilder() : escaped;
                escaped.append(text, copied, i)
                        .append("\\u")
                        .append(HexFormat.of().toHexDigits((char) point));
                copied = i + 1;
            }
            i += Character.charCount(point);
        }
        return escaped == null
                ? text
                : escaped.append(text, copied, text.length()).toString();
    }

    /** True for controls, direction overrides and halves of a surrogate pair. */
    private static boolean isUnsafe(int point) {
        return Character.isISOControl(point)
                || (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE)
                || (point >= 0x2028 && point <= 0x202E)
                || (point >= 0x2066 && point <= 0x2069);
    }
}
