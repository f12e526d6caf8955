package io.boardpool.worker.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.boardpool.common.internal.Text;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a caller's path in the ways that a server might. */
final class ProxyPaths {
    private static final int MOST_DECODINGS = 4;
    private static final Pattern ESCAPE = Pattern.compile("%([0-9a-fA-F]{2})");
    private static final Pattern MALFORMED = Pattern.compile("^//|[\\s\\\\?#]|%(?![0-9a-fA-F]{2})");
    private static final Pattern DOTS_OR_CONTROL =
            Pattern.compile("[/\\\\]\\.{1,2} *([/\\\\;?#]|$)|[\\x00-\\x1f\\x7f]");

    private ProxyPaths() {}

    /** Whether a path stays below the board's URL, however often it is decoded on its way. It may escape a slash. */
    static boolean staysBelowBase(String path) {
        if (MALFORMED.matcher(path).find() || !path.equals(Text.escaped(path))) {
            return false;
        }
        String decoded = path;
        for (int round = 0; round < MOST_DECODINGS; round++) {
            decoded = decode(decoded);
        }
        return !ESCAPE.matcher(decoded).find()
                && !DOTS_OR_CONTROL.matcher(decoded).find();
    }

    /** Each escape becomes the character of that byte. */
    static String decode(String text) {
        return ESCAPE.matcher(text)
                .replaceAll(escape ->
                        Matcher.quoteReplacement(new String(HexFormat.of().parseHex(escape.group(1)), ISO_8859_1)));
    }
}
