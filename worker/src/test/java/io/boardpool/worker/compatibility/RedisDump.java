package io.boardpool.worker.compatibility;

import static io.boardpool.worker.compatibility.PoolAccess.JSON;

import io.lettuce.core.Limit;
import io.lettuce.core.Range;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.sync.RedisCommands;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** All of a Redis, as the commands that make it again: one JSON array a line. Unlike an RDB file, any version loads it. */
final class RedisDump {
    private final RedisCommands<String, String> redis;
    private final List<String> lines = new ArrayList<>();

    private RedisDump(RedisCommands<String, String> redis) {
        this.redis = redis;
    }

    static List<String> of(RedisCommands<String, String> redis) {
        RedisDump dump = new RedisDump(redis);
        redis.keys("*").stream().sorted().forEach(dump::key);
        return dump.lines;
    }

    static void load(String dump, RedisCommands<String, String> redis) {
        dump.lines()
                .map(line -> JSON.readValue(line, String[].class))
                .forEach(command ->
                        redis.eval("redis.call(unpack(ARGV))", ScriptOutputType.VALUE, new String[0], command));
    }

    private void key(String key) {
        switch (redis.type(key)) {
            case "string" -> add("SET", key, redis.get(key));
            case "hash" -> add("HSET", key, new TreeMap<>(redis.hgetall(key)));
            case "list" -> redis.lrange(key, 0, -1).forEach(value -> add("RPUSH", key, value));
            case "set" -> redis.smembers(key).forEach(member -> add("SADD", key, member));
            case "zset" ->
                redis.zrangeWithScores(key, 0, -1)
                        .forEach(member -> add("ZADD", key, plain(member.getScore()), member.getValue()));
            case "stream" -> stream(key);
            default -> throw new IllegalStateException(key + " has expired, or has an unknown type.");
        }
        long expiryMs = redis.pexpiretime(key);
        if (expiryMs > 0) {
            add("PEXPIREAT", key, expiryMs);
        }
    }

    private void stream(String key) {
        redis.xrange(key, Range.unbounded()).forEach(entry -> add("XADD", key, entry.getId(), entry.getBody()));
        for (Object reply : redis.xinfoGroups(key)) {
            List<?> info = (List<?>) reply;
            String group = (String) info.get(info.indexOf("name") + 1);
            add("XGROUP", "CREATE", key, group, info.get(info.indexOf("last-delivered-id") + 1));
            redis.xpending(key, group, Range.unbounded(), Limit.from(1000))
                    .forEach(pending -> add(
                            "XCLAIM",
                            key,
                            group,
                            pending.getConsumer(),
                            0,
                            pending.getId(),
                            Map.of("TIME", System.currentTimeMillis() - pending.getMsSinceLastDelivery()),
                            Map.of("RETRYCOUNT", pending.getRedeliveryCount()),
                            "FORCE"));
        }
    }

    /** A map stands for its names and values in turn. */
    private void add(Object... words) {
        lines.add(JSON.writeValueAsString(Stream.of(words)
                .flatMap(word -> word instanceof Map<?, ?> map
                        ? map.entrySet().stream().flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
                        : Stream.of(word))
                .map(String::valueOf)
                .toList()));
    }

    private static String plain(double score) {
        return Double.isInfinite(score)
                ? String.valueOf(score)
                : BigDecimal.valueOf(score).stripTrailingZeros().toPlainString();
    }
}
