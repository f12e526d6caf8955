package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Json;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The board's answer, with the headers that a caller may get. Their names are in lower case. */
@SuppressWarnings("ArrayRecordComponent") // The body is handed on, never compared.
record BoardAnswer(int status, Map<String, List<String>> headers, byte[] body) {
    private static final Pattern OF_THE_CONNECTION = Pattern.compile(
            "connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|content-(length|encoding)|date|server");

    /** A browser or an ingress would apply these to the pool's own origin. */
    private static final Pattern OF_THE_ORIGIN =
            Pattern.compile("set-cookie2?|access-control-.*|cross-origin-.*|alt-svc"
                    + "|content-security-policy.*|strict-transport-security|clear-site-data|refresh|nel|report-to|reporting-endpoints"
                    + "|service-worker-allowed|x-content-type-options|x-frame-options|x-accel-.*|x-sendfile|x-pool-.*");

    /** All but the body, as it is shared. */
    record Head(int status, Map<String, List<String>> headers) {}

    static BoardAnswer of(Outcome.Answered answer, BoardRequest request) {
        Map<String, List<String>> headers = new HashMap<>(answer.headers());
        headers.keySet()
                .removeIf(name -> OF_THE_CONNECTION.matcher(name).matches()
                        || OF_THE_ORIGIN.matcher(name).matches());
        if (request.head() && !answer.header("content-length").isEmpty()) {
            headers.put("content-length", List.of(answer.header("content-length")));
        }
        return new BoardAnswer(answer.status(), headers, answer.body());
    }

    static BoardAnswer fromShared(String head, byte[] body, Duration sharedFor) {
        Head shared = Json.MAPPER.readValue(head, Head.class);
        BoardAnswer answer = new BoardAnswer(shared.status(), shared.headers(), body);
        return answer.with("age", answer.age().plus(sharedFor).toSeconds());
    }

    String head() {
        return Json.write(new Head(status, headers));
    }

    /** All values of a header as one list, or the empty string. */
    String header(String name) {
        return String.join(",", headers.getOrDefault(name, List.of()));
    }

    /** How long caches have kept it. */
    Duration age() {
        return Duration.ofSeconds(header("age").matches("[0-9]{1,9}") ? Long.parseLong(header("age")) : 0);
    }

    BoardAnswer with(String name, Object value) {
        Map<String, List<String>> more = new HashMap<>(headers);
        more.put(name, List.of(value.toString()));
        return new BoardAnswer(status, more, body);
    }

    ProxyAnswer unchanged() {
        return new ProxyAnswer(status, headers, out -> out.write(body));
    }
}
