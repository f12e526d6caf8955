package io.boardpool.coordinator.redis;

import io.lettuce.core.ScanArgs;
import io.lettuce.core.ScanIterator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The names of the boards that share one Redis. */
public final class BoardNames {
    private BoardNames() {}

    /** Whether a worker has ever run under the name that {@code redis} was opened with. */
    public static boolean hasRun(BoardRedis redis) {
        return redis.call(Key.META, (commands, key) -> commands.hexists(key, "epoch"));
    }

    /**
     * The names under which a worker of any release has run, sorted. It walks all keys of each primary in short steps,
     * so Redis serves others meanwhile, but it is too slow to call often.
     *
     * @throws RedisRefusedException if the Redis user may not {@code SCAN}, which release 0.1.0's ACL did not allow
     */
    public static List<String> names(BoardRedis redis) {
        ScanArgs metas = ScanArgs.Builder.matches(Key.META.in("*")).limit(1000);
        List<String> keys = redis.connections().shared().primaries().stream()
                .flatMap(connection ->
                        connection
                                .send(open -> ScanIterator.scan(open.node().sync(), metas).stream()
                                        .toList())
                                .stream())
                .toList();
        Set<String> names = new TreeSet<>();
        for (String key : keys) {
            String name = key.substring(key.indexOf('{') + 1, key.indexOf('}'));
            // The pattern also matches the queue of an agent whose name ends as the key does.
            if (key.equals(Key.META.in(name))) {
                names.add(name);
            }
        }
        return List.copyOf(names);
    }
}
