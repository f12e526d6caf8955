package io.boardpool.worker.cli;

import java.util.Locale;
import java.util.regex.Pattern;

/** Shows strangers' text in a terminal without dropping or hiding any of it. */
final class VisibleText {
    /**
     * Controls, format characters such as direction overrides and tags, private and unassigned code points, every space
     * but the plain one, and the letters and marks that are drawn as nothing: fillers, joiners and variation selectors.
     */
    private static final Pattern HIDDEN = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Co}\\p{Cn}\\p{Z}"
            + "\\x{34F}\\x{115F}\\x{1160}\\x{17B4}\\x{17B5}\\x{180B}-\\x{180F}\\x{2800}\\x{3164}\\x{FE00}-\\x{FE0F}"
            + "\\x{FFA0}\\x{FFFC}\\x{1D159}\\x{E0100}-\\x{E01EF}&&[^ ]]");

    private VisibleText() {}

    /** One line, in which each character that would not be seen stands as its number, such as {@code <U+202E>}. */
    static String of(String text) {
        return HIDDEN.matcher(text)
                .replaceAll(hidden ->
                        String.format(Locale.ROOT, "<U+%04X>", hidden.group().codePointAt(0)));
    }
}
