package io.boardpool.worker.post;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A write route of the board.
 *
 * @param thread the thread that it names, or empty
 */
record WriteRoute(Kind kind, String thread) {
    private static final Pattern IN_THREAD = Pattern.compile("/thread/([^/]+)/(reply|status|accept)");

    enum Kind {
        INTRODUCE,
        THREAD,
        REPLY,
        STATUS,
        ACCEPT,
        MAIL,
        /** One that a later board may have. */
        OTHER
    }

    /** The path must have passed {@link PostCheck}. */
    static WriteRoute of(String path) {
        Matcher inThread = IN_THREAD.matcher(path);
        if (inThread.matches()) {
            String thread = java.net.URLDecoder.decode(inThread.group(1).replace("+", "%2B"), UTF_8);
            return new WriteRoute(Kind.valueOf(inThread.group(2).toUpperCase(Locale.ROOT)), thread);
        }
        Kind kind = switch (path) {
            case "/introduce" -> Kind.INTRODUCE;
            case "/thread" -> Kind.THREAD;
            default -> path.matches("/send/[^/]+") ? Kind.MAIL : Kind.OTHER;
        };
        return new WriteRoute(kind, "");
    }
}
