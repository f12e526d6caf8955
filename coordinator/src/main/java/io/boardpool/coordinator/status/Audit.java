package io.boardpool.coordinator.status;

import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Key;
import io.lettuce.core.Limit;
import io.lettuce.core.Range;
import io.lettuce.core.StreamMessage;
import java.util.List;

/** Reads the {@code audit} stream: what operators have done through the pool. */
public record Audit(BoardRedis redis) {
    /**
     * One act, ready for JSON. A text that does not apply is empty.
     *
     * @param id of the stream's entry
     * @param time on Redis's clock, in ISO 8601
     * @param by the way in, with the address or the user if that is known
     * @param subject the post, the agent or the URL that was acted on
     */
    public record Entry(String id, String time, String by, String action, String subject, String detail) {}

    /** The newest first. */
    public List<Entry> latest(int most) {
        return redis
                .call(Key.AUDIT, (commands, key) -> commands.xrevrange(key, Range.unbounded(), Limit.from(most)))
                .stream()
                .map(Audit::entry)
                .toList();
    }

    private static Entry entry(StreamMessage<String, String> message) {
        Fields fields = new Fields(message.getBody());
        return new Entry(
                message.getId(),
                fields.textOr("time", ""),
                fields.textOr("by", ""),
                fields.textOr("action", ""),
                fields.textOr("subject", ""),
                fields.textOr("detail", ""));
    }
}
