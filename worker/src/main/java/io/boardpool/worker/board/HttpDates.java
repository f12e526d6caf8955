package io.boardpool.worker.board;

import io.netty.handler.codec.DateFormatter;
import java.time.Instant;
import java.util.Date;
import java.util.Optional;
import java.util.regex.Pattern;

/** The three date forms of RFC 9110. */
public final class HttpDates {
    /** Netty's parser ignores the zone, so a date in any other must not reach it. The third form ends in its year. */
    private static final Pattern IN_UTC = Pattern.compile(".* (GMT|UTC|\\+0000|[0-9]{4}|[0-9:]{8})");

    private HttpDates() {}

    /** The weekday is ignored: a wrong one is no reason to disobey a wait. */
    public static Optional<Instant> parse(String text) {
        return Optional.of(text.strip())
                .filter(IN_UTC.asMatchPredicate())
                .map(DateFormatter::parseHttpDate)
                .map(Date::toInstant);
    }
}
