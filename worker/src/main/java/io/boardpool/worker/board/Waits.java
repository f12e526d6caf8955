package io.boardpool.worker.board;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Pattern;
import okhttp3.Headers;

/** Reads how long the board asks us to wait. Zero, negative and garbled waits count as none. */
final class Waits {
    private static final Pattern NUMBER = Pattern.compile("[0-9]+(\\.[0-9]+)?");

    /** Beyond this a wait means "for ever", and must still fit a date. */
    private static final Duration LONGEST = Duration.ofDays(3650);

    private Waits() {}

    /** Dates are measured against the response's own {@code Date}, or {@code localNow} if it has none. */
    static Optional<Duration> inHeaders(Headers headers, Instant localNow) {
        Instant now =
                HttpDates.parse(requireNonNullElse(headers.get("Date"), "")).orElse(localNow);
        return headers.values("Retry-After").stream()
                .flatMap(value -> retryAfter(value.strip(), now).stream())
                .filter(wait -> wait.toMillis() > 0)
                .map(wait -> Durations.min(wait, LONGEST))
                .max(Comparator.naturalOrder());
    }

    private static Optional<Duration> retryAfter(String value, Instant now) {
        if (NUMBER.matcher(value).matches()) {
            double seconds = Math.min(Double.parseDouble(value), (double) LONGEST.toSeconds());
            return Optional.of(Duration.ofMillis((long) Math.ceil(seconds * 1000)));
        }
        return HttpDates.parse(value)
                .map(until -> Durations.max(Duration.ZERO, Durations.min(Duration.between(now, until), LONGEST)));
    }
}
