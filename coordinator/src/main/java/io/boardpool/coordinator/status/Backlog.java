package io.boardpool.coordinator.status;

import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Key;
import java.util.List;

/** A few posts of the outbox. Reading them costs the same however many posts wait. */
public record Backlog(BoardRedis redis) {

    /** Some admitted posts that have no result yet, those nearest to expiring first. */
    public List<StoredPost> unfinished(int limit) {
        return find(redis.call(commands -> commands.zrange(redis.key(Key.UNFINISHED), 0, limit - 1L)));
    }

    /** The posts that were last kept for a person, newest first. */
    public List<StoredPost> givenUp(int limit) {
        return find(redis.call(commands -> commands.zrevrange(redis.key(Key.ATTENTION), 0, limit - 1L)));
    }

    private List<StoredPost> find(List<String> ids) {
        return ids.stream().flatMap(id -> new Outbox(redis).find(id).stream()).toList();
    }
}
