package io.boardpool.coordinator.secrets;

import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads and writes the secrets in Redis. */
public final class Secrets {
    private static final Script PUT = Script.load("secrets/put");

    /** When a secret may replace another that is held. */
    public enum Rule {
        ALWAYS,
        IF_ABSENT,
        /** If the held one came from a mounted file. */
        OVER_MOUNTED,
        /** If it {@link Secret#outranks outranks} the held one. */
        IF_OUTRANKS
    }

    private final BoardRedis redis;

    public Secrets(BoardRedis redis) {
        this.redis = redis;
    }

    /** Returns the agents for which another secret is held, and stays. */
    public List<String> put(List<Secret> secrets, Rule rule) {
        ScriptArgs args = new ScriptArgs().with("rule", rule);
        secrets.forEach(secret -> args.add(secret.agent(), secret.value(), secret.source(), secret.sinceMs()));
        return redis.run(PUT, args).rows().stream()
                .map(row -> row.text("agent"))
                .toList();
    }

    /** By agent. */
    public List<Secret> all() {
        // Origins first: a secret that changes in between then looks older than it is, never newer.
        Map<String, String> origins = redis.call(commands -> commands.hgetall(redis.key(Key.SECRET_ORIGINS)));
        Map<String, String> values = redis.call(commands -> commands.hgetall(redis.key(Key.SECRETS)));
        List<Secret> all = new ArrayList<>();
        new TreeMap<>(values).forEach((agent, value) -> {
            String[] origin = origins.getOrDefault(agent, "1 imported").split(" ", 2);
            all.add(new Secret(agent, value, origin[1], Long.parseLong(origin[0])));
        });
        return all;
    }
}
