package io.boardpool.coordinator.membership;

import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.ServerInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What a Redis says of itself in {@code INFO}, which works where {@code CONFIG} is disabled. Hosted servers leave fields out.
 *
 * @param refused whether the server refuses {@code INFO}, so that nothing is known
 * @param hidesRunId whether it answers without a {@code run_id}, as only a proxy does
 */
public record RedisServerInfo(
        String version,
        boolean refused,
        boolean hidesRunId,
        boolean appendOnly,
        String evictionPolicy,
        String replicationId) {

    public static RedisServerInfo read(BoardRedis redis) {
        ServerInfo info = redis.info();
        Fields fields = info.fields();
        return new RedisServerInfo(
                fields.textOr("redis_version", ""),
                info.wasRefused(),
                !info.wasRefused() && info.runId().isEmpty(),
                fields.numberOr("aof_enabled", 0) == 1,
                fields.textOr("maxmemory_policy", ""),
                info.replicationId());
    }

    /** Why a pool cannot run on this server, if so. */
    public Optional<String> unsupportedReason(boolean durable) {
        if (version.matches("[0-6]\\..*")) {
            return Optional.of("Redis " + version + " is too old. Use Redis 7.0 or Valkey 7.2, or newer.");
        }
        return hidesRunId && !durable
                ? Optional.of("Redis tells no run_id in INFO, so a failover that loses writes could go unnoticed. Give"
                        + " --redis-durable if this service loses none, or use another.")
                : Optional.empty();
    }

    /** Settings that work, but put the pool's data at risk. */
    public List<String> warnings() {
        if (refused) {
            return List.of("Redis refuses INFO, so its persistence, eviction policy and memory are not checked, and"
                    + " SCRIPT FLUSH or a moved slot counts as a restart. Grant +info if you can.");
        }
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
