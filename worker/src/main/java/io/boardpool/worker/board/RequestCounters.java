package io.boardpool.worker.board;

import io.boardpool.common.internal.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Counts this worker's requests to the board, since it started. */
public final class RequestCounters {
    /** {@code status} is 0 for a request that got no response. */
    public record Kind(Method method, int status) {}

    private final Map<Kind, Long> counts = new ConcurrentHashMap<>();

    RequestCounters() {
        // A counter that first appears at 1 shows no increase, so an alert would miss the first 429.
        for (Method method : Method.values()) {
            IntStream.of(0, 200, 429).forEach(status -> counts.put(new Kind(method, status), 0L));
        }
    }

    void count(Method method, int status) {
        counts.merge(new Kind(method, status >= 100 && status < 600 ? status : 0), 1L, Long::sum);
    }

    public Map<Kind, Long> counts() {
        return Map.copyOf(counts);
    }
}
