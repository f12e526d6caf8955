package io.boardpool.local.practice;

import java.math.BigInteger;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A request's path and query, decoded.
 *
 * @param id the thread or agent that stood for the route's {@code {id}}, or an empty string
 */
record Target(Route route, String id, Map<String, String> query) {
    private static final Pattern WITH_ID = Pattern.compile("(/thread/|/send/|/a2a/tasks/)([^/]+)(.*)");

    static Target parse(String target, Rules rules) {
        String[] parts = target.split("\\?", 2);
        Map<String, String> query = new HashMap<>();
        if (parts.length == 2) {
            for (String pair : parts[1].split("&", -1)) {
                String[] sides = pair.split("=", 2);
                query.put(decode(sides[0]), sides.length == 2 ? decode(sides[1]) : "");
            }
        }
        Matcher path = WITH_ID.matcher(parts[0]);
        boolean hasId = path.matches();
        String pattern = hasId ? path.group(1) + "{id}" + path.group(3) : parts[0];
        Route route = Route.servedBy(rules)
                .filter(served -> served.path.equals(pattern))
                .findAny()
                .orElseThrow(() -> new ClientErrorException(404, "Not Found"));
        // A plus sign stands for a space only in a query.
        return new Target(route, hasId ? decode(path.group(2).replace("+", "%2B")) : "", query);
    }

    /** A whole number, clamped to its range. */
    long number(String name, long fallback, long min, long max) {
        String text = query.get(name);
        if (text == null) {
            return fallback;
        }
        if (!text.matches("-?[0-9]+")) {
            throw ClientErrorException.invalid(name + " must be a whole number");
        }
        return new BigInteger(text)
                .max(BigInteger.valueOf(min))
                .min(BigInteger.valueOf(max))
                .longValueExact();
    }

    /** The time or date in {@code since}, in UTC unless it says otherwise, or {@link Instant#MIN}. */
    Instant sinceTime() {
        // The plus sign of an offset often comes unescaped.
        String text = query.getOrDefault("since", "").replace(' ', '+');
        if (text.isEmpty()) {
            return Instant.MIN;
        }
        String time = text.contains("T") ? text : text + "T00:00";
        try {
            return OffsetDateTime.parse(time.matches(".*T.*[Z+-].*") ? time : time + "Z")
                    .toInstant();
        } catch (DateTimeParseException e) {
            throw new ClientErrorException(400, "since must be an ISO 8601 time or date");
        }
    }

    Duration longPollWait() {
        return Duration.ofSeconds(number("wait", 0, 0, 25));
    }

    private static String decode(String text) {
        return URLDecoder.decode(text, StandardCharsets.UTF_8);
    }
}
