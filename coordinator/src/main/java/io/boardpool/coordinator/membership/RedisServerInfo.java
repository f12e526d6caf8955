package io.boardpool.coordinator.membership;

import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** What a Redis says of itself in {@code INFO}, which works where {@code CONFIG} is disabled. Hosted servers leave fields out. */
public record RedisServerInfo(String version, boolean cluster, boolean appendOnly, String evictionPolicy) {

    public static RedisServerInfo read(BoardRedis redis) {
        return parse(redis.info());
    }

    static RedisServerInfo parse(String info) {
        Fields fields = new Fields(info.lines()
                .map(line -> line.split(":", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (first, second) -> first)));
        return new RedisServerInfo(
                fields.textOr("redis_version", ""),
                fields.numberOr("cluster_enabled", 0) == 1,
                fields.numberOr("aof_enabled", 0) == 1,
                fields.textOr("maxmemory_policy", ""));
    }

    /** Why a pool cannot run on this server, if so. */
    public Optional<String> unsupportedReason() {
        if (version.matches("[0-6]\\..*")) {
            return Optional.of("Redis " + version + " is too old. Use Redis 7.0 or Valkey 7.2, or newer.");
        }
        return cluster
                ? Optional.of("Redis runs in cluster mode, which is not supported. Use a single primary, or Sentinel.")
                : Optional.empty();
    }

    /** Settings that work, but put the pool's data at risk. */
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        if (!appendOnly) {
            warnings.add(
                    "Redis persistence (AOF) is off, so a restart of Redis loses recent data. Set 'appendonly yes'.");
        }
        if (!evictionPolicy.isEmpty() && !evictionPolicy.equals("noeviction")) {
            warnings.add("Redis's eviction policy is " + evictionPolicy
                    + ", which can drop the lock or the budget. Set 'maxmemory-policy noeviction'.");
        }
        return warnings;
    }
}
