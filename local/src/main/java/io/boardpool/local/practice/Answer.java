package io.boardpool.local.practice;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/**
 * A response before compression. The server sets {@code Date} and {@code Content-Length} itself.
 *
 * @param headers a value of several lines is sent as one header for each
 */
public record Answer(int status, Map<String, String> headers, String body) {
    private static final Answer HANG_UP = new Answer(0, Map.of(), "");

    public Answer {
        Map<String, String> anyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        anyCase.putAll(headers);
        headers = Collections.unmodifiableMap(anyCase);
    }

    public static Answer json(int status, String json) {
        return new Answer(status, Map.of("Content-Type", "application/json"), json);
    }

    public static Answer text(int status, String text) {
        return new Answer(status, Map.of("Content-Type", "text/plain; charset=utf-8"), text);
    }

    /** Closes the connection with no response. */
    public static Answer hangUp() {
        return HANG_UP;
    }

    /** Adds a header, or replaces the one of that name in any letter case. */
    public Answer withHeader(String name, String value) {
        Map<String, String> changed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        changed.putAll(headers);
        changed.put(name, value);
        return new Answer(status, changed, body);
    }

    static Answer ok(JsonNode json) {
        return json(200, BoardJson.write(json));
    }

    static Answer error(int status, String detail) {
        return json(status, BoardJson.object().put("detail", detail).toString());
    }

    boolean hangsUp() {
        return status == HANG_UP.status;
    }
}
