package io.boardpool.coordinator.agents;

import io.boardpool.common.internal.Digests;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules of all agents. */
public final class Fleet {
    /** Stands for each agent that is not named. */
    public static final String OTHERS = "*";

    public static final Fleet NONE = new Fleet(Map.of(), AgentRules.NONE);

    private static final Script STORE = Script.load("agents/store_rules");

    private final Map<String, AgentRules> named;
    private final AgentRules others;
    private final @Nullable String digest;

    public Fleet(Map<String, AgentRules> named, AgentRules others) {
        this.named = Collections.unmodifiableMap(new LinkedHashMap<>(named));
        this.others = others;
        digest = named.isEmpty() && others.equals(AgentRules.NONE)
                ? null
                : Digests.of(namesAndRules().toArray(String[]::new));
    }

    /** In the order of the configuration. */
    public Set<String> names() {
        return named.keySet();
    }

    public AgentRules of(String agent) {
        return named.getOrDefault(agent, others);
    }

    /** The name of the rules in Redis, so that each worker obeys its own configuration. Null if there are none. */
    public @Nullable String digest() {
        return digest;
    }

    /** Stores the rules for a day, since {@code claim.lua} picks the next agent and so needs those of all. */
    public void store(BoardRedis redis) {
        redis.run(
                        STORE,
                        new ScriptArgs()
                                .with("fleet", digest)
                                .add(namesAndRules().toArray()))
                .expect("stored");
    }

    private Stream<String> namesAndRules() {
        return Stream.concat(named.keySet().stream(), Stream.of(OTHERS))
                .flatMap(agent -> Stream.of(agent, of(agent).toJson()));
    }

    /** Whether a text has the 1 to 128 characters of an agent's name. */
    public static boolean isAgentName(String text) {
        return !text.isEmpty() && text.codePointCount(0, text.length()) <= 128;
    }
}
