package io.boardpool.worker.board;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import okhttp3.Headers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RetryAfterParserTest {
    private static final String DATE = "Sun, 06 Nov 2033 08:00:00 GMT";
    private static final Instant OUR_CLOCK = Instant.parse("2033-11-06T07:00:00Z");

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "120|PT2M",
                "1.5|PT1.5S",
                "Sun, 06 Nov 2033 08:02:00 GMT|PT2M",
                "Sunday, 06-Nov-33 08:02:00 GMT|PT2M",
                "Sun Nov  6 08:02:00 2033|PT2M",
                "Mon, 06 Nov 2033 08:02:00 GMT|PT2M",
                "99999999999999999999999|P3650D",
                "Fri, 31 Dec 9999 23:59:59 GMT|P3650D"
            })
    void everyFormIsMeasuredAgainstTheBoardsClock(String value, Duration expected) {
        assertThat(waitIn("Date", DATE, "Retry-After", value)).contains(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "0",
                "-5",
                "soon",
                "1e3",
                "NaN",
                "Sun, 06 Nov 2033 07:59:00 GMT",
                "Sun, 99 Nov 2033 08:02:00 GMT"
            })
    void zeroNegativeAndGarbledWaitsAreNone(String value) {
        assertThat(waitIn("Date", DATE, "Retry-After", value)).isEmpty();
    }

    @Test
    void withoutAReadableDateOurClockIsUsed() {
        assertThat(waitIn("Retry-After", DATE)).contains(Duration.ofHours(1));
        assertThat(waitIn("Date", "today", "Retry-After", DATE)).contains(Duration.ofHours(1));
    }

    @Test
    void theLongestOfSeveralWins() {
        assertThat(waitIn("Retry-After", "5", "Retry-After", "60", "Retry-After", "x"))
                .contains(Duration.ofMinutes(1));
    }

    private static Optional<Duration> waitIn(String... headers) {
        return new RetryAfterParser(Headers.of(headers), OUR_CLOCK, Duration.ZERO).inHeaders(429);
    }
}
