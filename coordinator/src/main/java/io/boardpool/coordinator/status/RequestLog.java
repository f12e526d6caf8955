package io.boardpool.coordinator.status;

import io.boardpool.common.internal.Method;
import io.boardpool.common.internal.StreamIds;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Key;
import io.lettuce.core.Limit;
import io.lettuce.core.Range;
import io.lettuce.core.StreamMessage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Reads the {@code requests} stream. A request is logged when it ends, so one in flight is missing. */
public record RequestLog(BoardRedis redis) {
    /**
     * One request to the board.
     *
     * @param sentMs when its permit was granted, on Redis's clock
     * @param status 0 if no response came
     */
    public record Request(Method method, long sentMs, int status, String account) {}

    /** The logged requests that were sent from {@code fromMs} on, oldest first. */
    public record Excerpt(long fromMs, List<Request> requests) {}

    /** If there are more than {@code limit}, the excerpt begins later than was asked for. */
    public Excerpt since(long fromMs, int limit) {
        Range<String> ended =
                Range.from(Range.Boundary.including(Long.toString(Math.max(fromMs, 0))), Range.Boundary.unbounded());
        List<StreamMessage<String, String>> entries =
                redis.call(Key.REQUESTS, (commands, key) -> commands.xrevrange(key, ended, Limit.from(limit + 1L)));
        long beginMs =
                entries.size() > limit ? StreamIds.millisOf(entries.get(limit).getId()) + 1 : fromMs;
        List<Request> requests = new ArrayList<>();
        for (StreamMessage<String, String> entry : entries) {
            // An entry that the pool did not write is skipped.
            Fields fields = new Fields(entry.getBody());
            long sentMs = fields.numberOr("granted_ms", 0);
            for (Method method : Method.values()) {
                if (method.name().equals(fields.textOr("method", "")) && sentMs >= beginMs) {
                    requests.add(new Request(
                            method, sentMs, (int) fields.numberOr("status", 0), fields.textOr("account", "")));
                }
            }
        }
        requests.sort(Comparator.comparingLong(Request::sentMs));
        return new Excerpt(beginMs, requests);
    }
}
