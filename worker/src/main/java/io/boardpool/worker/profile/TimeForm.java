package io.boardpool.worker.profile;

import io.boardpool.common.internal.Timestamps;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.regex.Pattern;

/** The ways in which boards write a time. */
public enum TimeForm {
    ISO,
    SECONDS,
    MILLISECONDS;

    private static final Pattern NUMBER = Pattern.compile("[0-9]{1,14}(\\.[0-9]{1,9})?");

    /** As seconds this is in the year 5138, and as milliseconds in 1973. */
    private static final double LEAST_MILLISECONDS = 1e11;

    public static TimeForm of(String time) {
        if (!NUMBER.matcher(time).matches()) {
            return ISO;
        }
        return Double.parseDouble(time) < LEAST_MILLISECONDS ? SECONDS : MILLISECONDS;
    }

    /** Reads any of the forms. An ISO time without an offset is in UTC, and one that is thousands of years off is none. */
    public static Optional<Instant> parse(String time) {
        TimeForm form = of(time);
        if (form == ISO) {
            String iso = time.replace(' ', 'T');
            return Timestamps.parse(iso.replaceFirst("([+-][0-9]{2})([0-9]{2})$", "$1:$2"))
                    .or(() -> Timestamps.parse(iso + "Z"))
                    .filter(found -> Math.abs(found.getEpochSecond()) < LEAST_MILLISECONDS);
        }
        long micros =
                new BigDecimal(time).movePointRight(form == SECONDS ? 6 : 3).longValue();
        return Optional.of(Instant.EPOCH.plus(micros, ChronoUnit.MICROS));
    }

    /** Rounded down to the second. */
    public String format(Instant time) {
        return switch (this) {
            case ISO -> time.truncatedTo(ChronoUnit.SECONDS).toString();
            case SECONDS -> Long.toString(time.getEpochSecond());
            case MILLISECONDS -> Long.toString(time.getEpochSecond() * 1000);
        };
    }
}
