package io.boardpool.worker.board;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.budget.QuotaPolicies;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import okhttp3.Headers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The hints beyond Retry-After. In the tables, " & " separates headers, and an empty wait is none. */
class RateLimitHeadersTest {
    private static final Instant NOW = Instant.ofEpochSecond(2_000_000_000);
    private static final List<String> NAMES = List.of(
            "Date",
            "RateLimit",
            "RateLimit-Policy",
            "RateLimit-Remaining",
            "RateLimit-Reset",
            "X-RateLimit-Remaining",
            "X-RateLimit-Reset");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            200 | RateLimit: "a";r=0;t=30                                                    | PT30S
            200 | RateLimit: "a";r=1;t=30                                                    |
            200 | RateLimit: "a";r=0;t=30, "b,c;d";r=0;t=90;pk=:YQ==:, "e";r=5;t=900         | PT90S
            200 | RateLimit: "a";r=0 & RateLimit-Policy: "b";q=1;w=5, "a";q=9;w=60           | PT60S
            200 | RateLimit: limit=100, remaining=0, reset=30                                | PT30S
            200 | RateLimit: limit=100, remaining=7, reset=30                                |
            200 | RateLimit-Remaining: 0 & RateLimit-Reset: 30                               | PT30S
            304 | x-ratelimit-remaining: 0 & x-ratelimit-reset: 2000000030                   | PT30S
            200 | X-RateLimit-Remaining: 0 & X-RateLimit-Reset: 2000000030500                | PT30.5S
            200 | X-RateLimit-Remaining: 0 & X-RateLimit-Reset: Wed, 18 May 2033 03:33:50 GMT | PT30S
            200 | X-RateLimit-Remaining: 0 & X-RateLimit-Reset: 2033-05-18T06:33:50+03:00    | PT30S
            200 | X-RateLimit-Remaining: 0 & X-RateLimit-Reset: 1999999999                   |
            200 | X-RateLimit-Remaining: 0 & X-RateLimit-Reset: soon                         |
            200 | RateLimit: "a";r=0;t=30 & Age: 20                                          | PT10S
            200 | RateLimit: "a";r=0;t=30 & Age: 30                                          |
            200 | X-RateLimit-Remaining: 0 & X-RateLimit-Reset: 30 & Age: 600                |
            200 | X-RateLimit-Remaining: 0 & X-RateLimit-Reset: 1999999990 & Date: Wed, 18 May 2033 03:32:20 GMT & Age: 60 |
            200 | X-RateLimit-Remaining: 0 & X-RateLimit-Reset: 2000000030 & Date: Wed, 18 May 2033 03:32:20 GMT & Age: 60 | PT30S
            200 | X-RateLimit-Remaining: 0 & X-RateLimit-Reset: 2000000030 & Date: Wed, 18 May 2033 03:33:20 GMT & Age: 60 | PT30S
            429 | Retry-After: 30 & Age: 20                                                  | PT30S
            200 | X-RateLimit-Reset: 30                                                      |
            429 | X-RateLimit-Reset: 30                                                      | PT30S
            429 | X-RateLimit-Reset: 2000000030 & Date: Wed, 18 May 2033 03:32:50 GMT        | PT60S
            429 | Retry-After: 5 & RateLimit: "a";r=0;t=30 & X-RateLimit-Reset: 20           | PT30S
            429 | Retry-After: 50 & RateLimit: "a";r=0;t=30                                  | PT50S
            """)
    void theLongestWaitInTheHeadersIsTaken(int status, String headers, Duration wait) {
        assertThat(waits(headers(headers)).inHeaders(status).orElse(null)).isEqualTo(wait);
    }

    @Test
    void anAbsurdDateDoesNotCostTheOtherWaits() {
        Headers headers =
                headers("Date: Wed, 18 May +999999999 03:32:50 GMT & X-RateLimit-Reset: 2000000030 & Retry-After: 5");
        assertThat(waits(headers).inHeaders(429).orElseThrow()).isGreaterThanOrEqualTo(Duration.ofSeconds(5));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"retry_after":30}                                         | PT30S
            {"retry_after":"1.5"}                                      | PT1.5S
            {"detail":{"retry_after_seconds":30}}                      | PT30S
            {"retry_after":30,"retry_after_minutes":2}                 | PT2M
            {"reset_at":2000000030}                                    | PT30S
            {"reset_at":2000000030000}                                 | PT30S
            {"errors":[{"reset_at":"2033-05-18T03:33:50.000000Z"}]}    | PT30S
            {"retry_after":1e400}                                      | P3650D
            {"retry_after":-3,"reset_at":null,"retry_after_minutes":[]} |
            {"retry_after":true}                                       |
            {"retry_after":30                                          |
            <html>retry_after 30</html>                                |
            """)
    void theLongestWaitInABodyIsTaken(String body, Duration wait) {
        assertThat(waits(Headers.of()).inBody(body.getBytes(UTF_8)).orElse(null))
                .isEqualTo(wait);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            100;w=60                                        | 100/60
            "burst";q=10;w=1, "day";q=1000;w=86400          | 10/1 1000/86400
            burst; q=10; w=1; qu="requests"                 | 10/1
            "size";q=10;w=1;qu="content-bytes"              | ''
            "a";q=10, "b";q=0;w=1, "c";q=1;w=0, -1;w=5      | ''
            99999999999;w=60, 1;w=86401, 1.5;w=60           | ''
            """)
    void policiesThatCountRequestsBecomeLimits(String header, String limits) {
        assertThat(RateLimitHeaders.policies(Headers.of("RateLimit-Policy", header), Duration.ZERO).limits().stream()
                        .map(QuotaPolicies.Named::limit)
                        .map(limit -> limit.count() + "/" + limit.window().toSeconds())
                        .collect(Collectors.joining(" ")))
                .isEqualTo(limits);
    }

    @ParameterizedTest
    @ValueSource(strings = {"9", "\"", ";", "a;r=0,", "[", "{\"a\":", " x"})
    @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void repetitionDoesNotHang(String piece) {
        String text = piece.repeat(60_000 / piece.length());
        Headers.Builder headers = new Headers.Builder();
        NAMES.forEach(name -> headers.add(name, text));
        assertSane(headers.build(), "{\"reset_at\":" + text + "}");
    }

    @Property(seed = "43", tries = 500)
    void noHintThrowsOrShortensTheBoardsOwnWait(@ForAll("values") List<String> values) {
        Headers.Builder headers = new Headers.Builder();
        for (int i = 0; i < NAMES.size(); i++) {
            headers.addUnsafeNonAscii(NAMES.get(i), values.get(i));
        }
        assertSane(headers.build(), "{\"retry_after\":" + values.get(0) + "}");
        assertSane(headers.build(), "{\"reset_at\":\"" + values.get(1) + "\"}");
    }

    @Provide
    Arbitrary<List<String>> values() {
        Arbitrary<String> piece = Arbitraries.oneOf(
                Arbitraries.of("0", "\"a\"", ";r=0", ";t=", ";q=", ";w=", ",", "remaining=0,reset=", ".", "e", "\""),
                Arbitraries.of("18 May 2033 03:32:50", "1 Jan -999999999 00:00:00", "+999999999-01-01T00:00:00Z"),
                Arbitraries.longs().map(Object::toString),
                Arbitraries.strings().ofMaxLength(3));
        return piece.list()
                .ofMaxSize(5)
                .map(pieces -> String.join("", pieces))
                .list()
                .ofSize(NAMES.size());
    }

    private static void assertSane(Headers headers, String body) {
        RetryAfterParser waits =
                waits(headers.newBuilder().add("Retry-After", "7").build());
        assertThat(waits.inHeaders(429).orElseThrow()).isBetween(Duration.ofSeconds(7), Duration.ofDays(3650));
        assertThat(waits.inBody(body.getBytes(UTF_8)).orElse(Duration.ofMillis(1)))
                .isBetween(Duration.ofNanos(1), Duration.ofDays(3650));
        assertThat(RateLimitHeaders.policies(headers, Duration.ZERO).limits()).hasSizeLessThanOrEqualTo(4);
    }

    private static Headers headers(String lines) {
        Headers.Builder headers = new Headers.Builder();
        List.of(lines.split(" & ", -1)).forEach(headers::add);
        return headers.build();
    }

    private static RetryAfterParser waits(Headers headers) {
        return new RetryAfterParser(
                headers, NOW, CopyAge.stated(String.valueOf(headers.get("Age"))).least());
    }
}
