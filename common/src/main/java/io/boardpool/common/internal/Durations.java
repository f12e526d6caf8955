package io.boardpool.common.internal;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as people write them: a whole number and a unit, such as {@code 300ms} or {@code 15m}. */
public final class Durations {
    private static final Pattern FORM = Pattern.compile("([0-9]{1,9})(ms|s|m|h|d)?");
    private static final Duration LONGEST = Duration.ofDays(3650);

    private Durations() {}

    /**
     * Reads a duration.
     *
     * @throws IllegalArgumentException with a message that can follow "--flag is "
     */
    public static Duration parse(String text) {
        Matcher form = FORM.matcher(text.strip());
        if (!form.matches()) {
            throw new IllegalArgumentException(Text.quoted(text)
                    + ", which is not a duration. Use a whole number and one of ms, s, m, h, d, such as 30s.");
        }
        if (form.group(2) == null) {
            throw new IllegalArgumentException(Text.quoted(text) + ", which has no unit. Try " + form.group(1) + "s.");
        }
        ChronoUnit unit = switch (form.group(2)) {
            case "ms" -> ChronoUnit.MILLIS;
            case "s" -> ChronoUnit.SECONDS;
            case "m" -> ChronoUnit.MINUTES;
            case "h" -> ChronoUnit.HOURS;
            default -> ChronoUnit.DAYS;
        };
        Duration duration = Duration.of(Long.parseLong(form.group(1)), unit);
        if (duration.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(Text.quoted(text) + ", which is over ten years. Use at most 3650d.");
        }
        return duration;
    }

    /** Writes a duration for people, rounded to a unit that suits its size. */
    public static String format(Duration duration) {
        long millis = Math.max(0, duration.toMillis());
        if (millis < 10_000 && millis % 1000 != 0) {
            return millis < 1000 ? millis + "ms" : String.format(Locale.ROOT, "%.1fs", millis / 1000.0);
        }
        long seconds = Math.round(millis / 1000.0);
        if (seconds < 180) {
            return seconds + "s";
        }
        long minutes = Math.round(seconds / 60.0);
        if (minutes < 180) {
            return minutes + "m";
        }
        long hours = Math.round(minutes / 60.0);
        return hours < 72 ? hours + "h" : Math.round(hours / 24.0) + "d";
    }

    public static Duration min(Duration a, Duration b) {
        return a.compareTo(b) <= 0 ? a : b;
    }

    public static Duration max(Duration a, Duration b) {
        return a.compareTo(b) >= 0 ? a : b;
    }
}
