package io.boardpool.worker.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.outbox.RawResponse;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.core.type.TypeReference;

/**
 * The board's answer, with the headers that a caller may get. Their names are in lower case.
 *
 * @param madeAfterMs it shows all that happened on the board before this time, on Redis's clock
 */
@SuppressWarnings("ArrayRecordComponent") // The body is handed on, never compared.
record BoardAnswer(int status, Map<String, List<String>> headers, byte[] body, long madeAfterMs) {
    /** They describe the answer as it arrived, before the pool decoded it or kept it. */
    private static final Set<String> ONLY_VERBATIM = Set.of("content-encoding", "date");

    /** All but the body, as it is shared. */
    record Head(int status, Map<String, List<String>> headers, long madeAfterMs) {}

    static BoardAnswer of(Outcome.Answered answer, BoardRequest request, Permit permit) {
        Map<String, List<String>> headers = passedOn(answer.headers(), request.verbatim());
        if (request.head() && !answer.header("content-length").isEmpty()) {
            headers.put("content-length", List.of(answer.header("content-length")));
        }
        if (request.verbatim() && !request.head() && answer.status() != 204 && answer.status() != 304) {
            headers.put("content-length", List.of(Integer.toString(answer.body().length)));
        }
        long madeAfterMs = permit.grantedMs() - answer.age().most().toMillis();
        return new BoardAnswer(answer.status(), headers, answer.body(), madeAfterMs);
    }

    /** The answer to a post of the outbox. */
    static BoardAnswer of(int status, RawResponse answer) {
        Map<String, List<String>> headers = answer.headers().isEmpty()
                ? Map.of("content-type", List.of("application/json"))
                : passedOn(Json.MAPPER.readValue(answer.headers(), new TypeReference<>() {}), false);
        return new BoardAnswer(status, headers, answer.body().getBytes(UTF_8), 0);
    }

    private static Map<String, List<String>> passedOn(Map<String, List<String>> all, boolean verbatim) {
        Map<String, List<String>> headers = new HashMap<>(all);
        headers.keySet().removeIf(name -> !HeaderNames.isForTheCaller(name));
        headers.keySet()
                .removeAll(verbatim ? HeaderNames.namedBy(all.getOrDefault("connection", List.of())) : ONLY_VERBATIM);
        return headers;
    }

    static BoardAnswer fromShared(String head, byte[] body, Duration sharedFor) {
        Head shared = Json.MAPPER.readValue(head, Head.class);
        Map<String, List<String>> headers = new HashMap<>(shared.headers());
        headers.put("age", List.of(Long.toString(age(headers).plus(sharedFor).toSeconds())));
        return new BoardAnswer(shared.status(), headers, body, shared.madeAfterMs());
    }

    String head() {
        return Json.write(new Head(status, headers, madeAfterMs));
    }

    /** All values of a header as one list, or the empty string. */
    String header(String name) {
        return String.join(",", headers.getOrDefault(name, List.of()));
    }

    /** How long caches have kept an answer with these headers. */
    static Duration age(Map<String, List<String>> headers) {
        String age = String.join(",", headers.getOrDefault("age", List.of()));
        return Duration.ofSeconds(age.matches("[0-9]{1,9}") ? Long.parseLong(age) : 0);
    }

    CacheControl cacheControl() {
        return CacheControl.of(this::header);
    }

    boolean isJson() {
        return header("content-type").contains("json");
    }

    boolean isPageAfter(long timeMs) {
        return status == 200 && madeAfterMs >= timeMs;
    }

    ProxyAnswer unchanged() {
        return new ProxyAnswer(status, headers, out -> out.write(body));
    }
}
