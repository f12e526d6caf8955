package io.boardpool.worker.board;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Timestamps;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import okhttp3.Headers;
import tools.jackson.databind.JsonNode;

/** Reads how long the board asks us to wait, and takes the longest. Zero, negative and garbled waits count as none. */
final class RetryAfterParser {
    private static final Pattern NUMBER = Pattern.compile("[0-9]+(\\.[0-9]+)?");
    private static final int LARGEST_BODY = 64 * 1024;
    private static final List<String> SECONDS =
            List.of("retry_after", "retryAfter", "retry_after_seconds", "retryAfterSeconds", "wait_seconds");
    private static final List<String> MINUTES = List.of("retry_after_minutes", "retryAfterMinutes");

    /** Beyond this a wait means "for ever", and must still fit a date. */
    private static final Duration LONGEST = Duration.ofDays(3650);

    /** No delta is 31 years long and no reset lies before 2001, which tells the three kinds of number apart. */
    private static final double EPOCH_SECONDS = 1e9;

    private static final double EPOCH_MILLIS = 1e12;

    /** A quota of the IETF's form that is used up, and the names of the policies that it may belong to. */
    record Exhausted(List<String> policies, Duration rest) {}

    private final Headers headers;
    private final Duration age;
    private final Instant now;

    /**
     * Dates are measured against the response's own {@code Date}, or {@code localNow} if it has none. Some caches
     * keep the {@code Date} of the copy and some renew it, so the local clock decides within the copy's age.
     */
    RetryAfterParser(Headers headers, Instant localNow, Duration age) {
        this.headers = headers;
        this.age = age;
        Instant date =
                HttpDates.parse(requireNonNullElse(headers.get("Date"), "")).orElse(localNow);
        this.now = date.plus(Durations.min(age, Durations.max(Duration.between(date, localNow), Duration.ZERO)));
    }

    Optional<Duration> inHeaders(int status) {
        return longest(Stream.concat(
                headers.values("Retry-After").stream().map(value -> after(value, 1)),
                RateLimitHeaders.in(headers).stream().map(quota -> untilRenewed(quota, status))));
    }

    List<Exhausted> exhausted(int status) {
        List<Exhausted> exhausted = new ArrayList<>();
        for (RateLimitHeaders.Quota quota : RateLimitHeaders.in(headers)) {
            List<String> policies = quota.policies();
            if (policies != null) {
                longest(Stream.of(untilRenewed(quota, status)))
                        .ifPresent(rest -> exhausted.add(new Exhausted(policies, rest)));
            }
        }
        return exhausted;
    }

    private Optional<Duration> untilRenewed(RateLimitHeaders.Quota quota, int status) {
        boolean usedUp = quota.isUsedUp() || (status == 429 && quota.remaining().isEmpty());
        return usedUp ? reset(quota.reset()) : Optional.empty();
    }

    /** For the body of a refusal. The fields count at any depth, since servers wrap them in "detail" or "error". */
    Optional<Duration> inBody(byte[] body) {
        JsonNode json = parse(body);
        Optional<Duration> exact = inSeconds(json);
        // Minutes beside seconds may be the same wait, rounded up.
        Optional<Duration> minutes = inMinutes(json)
                .filter(rough ->
                        exact.map(wait -> rough.minus(wait).toMinutes() >= 1).orElse(true));
        return longest(Stream.of(exact, minutes));
    }

    /** Whether a body counts its wait in minutes alone, as a board does only for a long window. */
    boolean countsInMinutes(byte[] body) {
        JsonNode json = parse(body);
        return inMinutes(json).isPresent() && inSeconds(json).isEmpty();
    }

    private static JsonNode parse(byte[] body) {
        return Json.readObject(body.length > LARGEST_BODY ? "" : Outcome.textOf(body))
                .orElseGet(Json::object);
    }

    private Optional<Duration> inSeconds(JsonNode json) {
        return longest(Stream.concat(
                SECONDS.stream().flatMap(field -> values(json, field)).map(value -> after(value, 1)),
                values(json, "reset_at").map(this::reset)));
    }

    private Optional<Duration> inMinutes(JsonNode json) {
        return longest(MINUTES.stream().flatMap(field -> values(json, field)).map(value -> after(value, 60)));
    }

    private static Stream<String> values(JsonNode json, String field) {
        return json.findValues(field).stream()
                .filter(JsonNode::isValueNode)
                .map(value -> value.isNumber()
                        ? String.format(
                                Locale.ROOT,
                                "%.3f",
                                Math.min(value.numberValue().doubleValue(), 1e18))
                        : value.asString(""));
    }

    private static Optional<Duration> longest(Stream<Optional<Duration>> waits) {
        return waits.flatMap(Optional::stream)
                .filter(wait -> !wait.isNegative() && !wait.isZero())
                .map(wait -> Durations.min(wait, LONGEST))
                .max(Comparator.naturalOrder());
    }

    /** A number of some unit of seconds, or a date. */
    private Optional<Duration> after(String value, int unitSeconds) {
        String text = value.strip();
        return NUMBER.matcher(text).matches()
                ? Optional.of(seconds(Double.parseDouble(text) * unitSeconds))
                : until(text);
    }

    /** Epoch milliseconds, epoch seconds, seconds from when the response was made, or a date. */
    private Optional<Duration> reset(String value) {
        String text = value.strip();
        if (!NUMBER.matcher(text).matches()) {
            return until(text);
        }
        double number = Double.parseDouble(text);
        double epochSeconds = number >= EPOCH_MILLIS ? number / 1000 : number;
        double sinceNow = epochSeconds - (double) now.getEpochSecond() - now.getNano() / 1e9;
        return Optional.of(
                number >= EPOCH_SECONDS ? seconds(sinceNow) : seconds(number).minus(age));
    }

    private Optional<Duration> until(String date) {
        return HttpDates.parse(date).or(() -> Timestamps.parse(date)).map(then -> Duration.between(now, then));
    }

    private static Duration seconds(double seconds) {
        return Duration.ofMillis((long) Math.ceil(Math.min(seconds, (double) LONGEST.toSeconds()) * 1000));
    }
}
