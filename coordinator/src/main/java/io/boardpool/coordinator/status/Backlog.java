package io.boardpool.coordinator.status;

import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.outbox.PostReport;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Key;
import java.util.List;

/** A few posts of the outbox. Reading them costs the same however many posts wait. */
public final class Backlog {
    private final BoardRedis redis;
    private final Outbox outbox;

    public Backlog(BoardRedis redis) {
        this.redis = redis;
        this.outbox = new Outbox(redis);
    }

    /** Some admitted posts that have no result yet, those nearest to expiring first. */
    public List<PostReport> unfinished(int limit) {
        return find(redis.call(commands -> commands.zrange(redis.key(Key.UNFINISHED), 0, limit - 1L)));
    }

    /** The posts that were last kept for a person, newest first. */
    public List<PostReport> givenUp(int limit) {
        return find(redis.call(commands -> commands.zrevrange(redis.key(Key.ATTENTION), 0, limit - 1L)));
    }

    private List<PostReport> find(List<String> ids) {
        return ids.stream().flatMap(id -> outbox.find(id).stream()).toList();
    }
}
