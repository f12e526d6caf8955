package io.boardpool.coordinator.redis;

import io.lettuce.core.KeyScanCursor;
import io.lettuce.core.ScanArgs;
import io.lettuce.core.ScanCursor;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The pools that share one Redis. */
public final class BoardNames {
    private BoardNames() {}

    /** Whether a worker has ever run under the name that {@code redis} was opened with. */
    public static boolean hasRun(BoardRedis redis) {
        return redis.call(commands -> commands.hexists(redis.key(Key.META), "epoch"));
    }

    /**
     * The names under which a worker of any release has run, sorted. It walks all keys of the database in short steps,
     * so Redis serves others meanwhile, but it is not for a loop.
     *
     * @throws RedisRefusedException if the Redis user may not {@code SCAN}, which the first release's ACL did not allow
     */
    public static List<String> names(BoardRedis redis) {
        ScanArgs metas = ScanArgs.Builder.matches(Key.META.in("*")).limit(1000);
        Set<String> names = new TreeSet<>();
        ScanCursor cursor = ScanCursor.INITIAL;
        while (!cursor.isFinished()) {
            ScanCursor from = cursor;
            KeyScanCursor<String> step = redis.callQuietly(commands -> commands.scan(from, metas));
            for (String key : step.getKeys()) {
                String name = key.substring(key.indexOf('{') + 1, key.indexOf('}'));
                // The pattern also matches the queue of an agent whose name ends as the key does.
                if (key.equals(Key.META.in(name))) {
                    names.add(name);
                }
            }
            cursor = step;
        }
        return List.copyOf(names);
    }
}
