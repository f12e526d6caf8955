package io.boardpool.coordinator.status;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.Redis;
import io.lettuce.core.SetArgs;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The operator's switch. It does just what setting and deleting the key with redis-cli does. */
public final class Pause {
    private final Redis redis;

    public Pause(Redis redis) {
        this.redis = redis;
    }

    /** Without a length, it lasts until {@link #end}. */
    public void begin(String reason, @Nullable Duration length) {
        SetArgs expiry = length == null ? new SetArgs() : SetArgs.Builder.px(length);
        redis.call(commands -> commands.set(redis.key(Key.PAUSED), reason, expiry));
    }

    public void end() {
        redis.call(commands -> commands.del(redis.key(Key.PAUSED)));
    }
}
