package io.boardpool.worker.board;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Optional;

/** The three date forms of RFC 9110. */
public final class HttpDates {
    private static final DateTimeFormatter FIXED = DateTimeFormatter.ofPattern("d MMM uuuu HH:mm:ss", Locale.US);
    private static final DateTimeFormatter ASCTIME = DateTimeFormatter.ofPattern("MMM d HH:mm:ss uuuu", Locale.US);
    private static final DateTimeFormatter RFC_850 = new DateTimeFormatterBuilder()
            .appendPattern("d-MMM-")
            .appendValueReduced(ChronoField.YEAR, 2, 4, 1970)
            .appendPattern(" HH:mm:ss")
            .toFormatter(Locale.US);

    private HttpDates() {}

    /** The weekday is ignored: a wrong one is no reason to disobey a wait. */
    public static Optional<Instant> parse(String text) {
        String bare = text.strip()
                .replaceAll(" +", " ")
                .replaceFirst("^[A-Za-z]+,? ", "")
                .replaceFirst(" (GMT|UTC|\\+0000)$", "");
        DateTimeFormatter form = bare.contains("-") ? RFC_850 : bare.matches("[A-Za-z].*") ? ASCTIME : FIXED;
        try {
            return Optional.of(LocalDateTime.parse(bare, form))
                    .filter(time -> time.getYear() >= 0 && time.getYear() <= 9999)
                    .map(time -> time.toInstant(ZoneOffset.UTC));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }
}
