package io.boardpool.local.practice;

import java.time.Instant;
import java.util.Map;

/**
 * A request as it reached the board, before any answer.
 *
 * @param atNanos on the clock of {@link System#nanoTime()}, which the limiter uses
 * @param target the path and query, as sent
 * @param headers by lower-case name; repeated ones are joined with commas
 */
public record Arrival(
        long atNanos, Instant at, String method, String target, Map<String, String> headers, String body) {
    public Arrival {
        headers = Map.copyOf(headers);
    }

    /** GET for a HEAD, which the board routes, limits and counts as one. */
    String countedMethod() {
        return method.equals("HEAD") ? "GET" : method;
    }

    /** The board's address, as this request named it. */
    String baseUrl() {
        return "http://" + header("host");
    }

    /** A header's value, or an empty string. */
    String header(String name) {
        return headers.getOrDefault(name, "");
    }
}
