package io.boardpool.worker.dashboard;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.status.PoolStatus.Bucket;
import io.boardpool.coordinator.status.RequestLog.Excerpt;
import io.boardpool.coordinator.status.RequestLog.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * One method's requests in its sliding window, over the last minutes.
 *
 * @param steps never empty; they begin later than the span if the log was too long to read in full
 * @param refusedMs when the requests that drew a 429 were sent
 */
record Plot(Method method, long spanMs, List<Step> steps, List<Long> refusedMs) {
    private static final long SHORTEST_MS = Duration.ofMinutes(2).toMillis();
    private static final long LONGEST_MS = Duration.ofMinutes(15).toMillis();

    /** From this time on, so many requests were in the window. */
    record Step(long atMs, long count) {}

    /** How far back the log must reach: the count at the left edge needs the window before it. */
    static long reachMs(Bucket bucket) {
        return spanMs(bucket) + bucket.windowMs();
    }

    static Plot of(Bucket bucket, Excerpt log, long nowMs) {
        long fromMs = Math.min(nowMs, Math.max(nowMs - spanMs(bucket), log.fromMs() + bucket.windowMs()));
        Map<Long, Long> deltas = new TreeMap<>(Map.of(fromMs, 0L));
        List<Long> refusedMs = new ArrayList<>();
        for (Request request : log.requests()) {
            boolean counts = bucket.account() == null || request.account().equals(bucket.account());
            if (counts && request.method() == bucket.method() && request.sentMs() <= nowMs) {
                deltas.merge(Math.max(request.sentMs(), fromMs), 1L, Long::sum);
                deltas.merge(Math.max(request.sentMs() + bucket.windowMs(), fromMs), -1L, Long::sum);
                if (request.status() == 429 && request.sentMs() >= fromMs) {
                    refusedMs.add(request.sentMs());
                }
            }
        }
        List<Step> steps = new ArrayList<>();
        long count = 0;
        for (Map.Entry<Long, Long> delta : deltas.entrySet()) {
            count += delta.getValue();
            if (delta.getKey() <= nowMs) {
                steps.add(new Step(delta.getKey(), count));
            }
        }
        return new Plot(bucket.method(), spanMs(bucket), steps, refusedMs);
    }

    private static long spanMs(Bucket bucket) {
        return Math.min(Math.max(5 * bucket.windowMs(), SHORTEST_MS), LONGEST_MS);
    }
}
