package io.boardpool.common.internal;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Optional;

/** The board's times: ISO 8601, with or without microseconds, ending in Z or +00:00. */
public final class Timestamps {
    private Timestamps() {}

    /** One spelling for one UTC time, without zone or trailing zeros, which sorts as the times do. */
    public static String plain(String time) {
        int end = time.length() - (time.endsWith("Z") ? 1 : time.endsWith("+00:00") ? 6 : 0);
        if (end < time.length() && time.indexOf('.') >= 0) {
            while (time.charAt(end - 1) == '0') {
                end--;
            }
            end -= time.charAt(end - 1) == '.' ? 1 : 0;
        }
        return time.substring(0, end);
    }

    public static Optional<Instant> parse(String time) {
        try {
            return Optional.of(OffsetDateTime.parse(time).toInstant());
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }
}
