package io.boardpool.coordinator.budget;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Limit;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The configured limits, and how long a request may take once it has its permit.
 *
 * @param gets the reads in {@code window}, or 0 for no such limit; {@code posts} likewise
 * @param window also how long after its deadline a request may still reach the board
 * @param rules the limits of the profile and of the operator, which hold beside those
 * @param account signs the pool's reads, and the posts of agents that have no secret of their own; or empty
 */
public record RateLimitConfig(
        int gets, int posts, Duration window, Duration requestTimeout, List<LimitRule> rules, String account) {
    public RateLimitConfig(int gets, int posts, Duration window, Duration requestTimeout) {
        this(gets, posts, window, requestTimeout, List.of(), "");
    }

    /** For a board that has only rules. */
    public static RateLimitConfig of(List<LimitRule> rules, Duration requestTimeout, String account) {
        Duration shortest =
                rules.stream().map(rule -> rule.limit().window()).reduce(Duration.ofMinutes(1), Durations::min);
        return new RateLimitConfig(0, 0, Durations.max(shortest, requestTimeout), requestTimeout, rules, account);
    }

    /** Whether a limit binds a request, which is otherwise never granted. {@code write} is its name, or empty. */
    public boolean limits(Method method, String write) {
        return !binding(method, write).isEmpty();
    }

    /** That of the flags, for a method that has one. */
    public Limit limit(Method method) {
        return new Limit(method == Method.GET ? gets : posts, window);
    }

    /** The limits that bind a request, with that of the flags as a rule. */
    public List<LimitRule> binding(Method method, String write) {
        int count = method == Method.GET ? gets : posts;
        Stream<LimitRule> ofFlags = count > 0
                ? Stream.of(new LimitRule(List.of(LimitRule.kindOf(method)), limit(method), false))
                : Stream.empty();
        return Stream.concat(ofFlags, rules.stream().filter(rule -> rule.binds(method, write)))
                .toList();
    }

    /** As {@code budget/usage.lua} reads them. */
    public ScriptArgs toArgs() {
        ArrayNode json = Json.MAPPER.createArrayNode();
        for (LimitRule rule : rules) {
            ObjectNode line = json.addObject()
                    .put("count", rule.limit().count())
                    .put("window", rule.limit().window().toMillis())
                    .put("each", rule.eachAccount());
            rule.kinds().forEach(line.putArray("kinds")::add);
        }
        return new ScriptArgs()
                .with("get", gets)
                .with("post", posts)
                .with("window", window)
                .with("rules", rules.isEmpty() ? null : Json.write(json))
                .with("own_account", account);
    }
}
