package io.boardpool.coordinator.agents;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.boardpool.coordinator.outbox.Backlog;
import io.boardpool.coordinator.outbox.Backlog.OpenCounts;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Key;
import io.lettuce.core.cluster.api.sync.RedisClusterCommands;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One agent on one board, ready for JSON.
 *
 * @param agent empty for the row that adds up all names without a row of their own: {@link UsageCounts#REST}
 * @param muted the reason, or null
 * @param review whether the configuration holds its posts for a person
 * @param waiting its unfinished posts, those in review included
 * @param inReview its posts that wait for a person
 */
public record AgentReport(
        String agent,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String muted,
        boolean review,
        long waiting,
        long inReview,
        Usage hour,
        Usage day) {

    /** A row for each agent that is configured or muted, or has waiting posts or usage. By name, with the rest last. */
    public static List<AgentReport> of(BoardRedis redis, Fleet fleet) {
        Map<String, String> muted = redis.call(Key.MUTED, RedisClusterCommands::hgetall);
        Map<String, OpenCounts> waiting = new Backlog(redis)
                .counts("").stream()
                        .filter(posts -> posts.queued() + posts.inReview() > 0)
                        .collect(toMap(OpenCounts::agent, posts -> posts, (first, again) -> first));
        Map<String, Usage.Recent> usage = new UsageCounts(redis).all();
        return Stream.of(fleet.names(), muted.keySet(), waiting.keySet(), usage.keySet())
                .flatMap(Set::stream)
                .distinct()
                .sorted(comparing((String agent) -> agent.equals(UsageCounts.REST))
                        .thenComparing(agent -> agent))
                .map(agent -> row(
                        agent,
                        fleet,
                        muted.get(agent),
                        waiting.getOrDefault(agent, OpenCounts.NONE).queued(),
                        waiting.getOrDefault(agent, OpenCounts.NONE).inReview(),
                        usage.getOrDefault(agent, Usage.Recent.NONE)))
                .toList();
    }

    /** One agent's row, at a cost that does not grow with the fleet. */
    public static AgentReport ofAgent(BoardRedis redis, Fleet fleet, String agent) {
        return row(
                agent,
                fleet,
                redis.call(Key.MUTED, (commands, key) -> commands.hget(key, agent)),
                redis.call(redis.key(Key.QUEUE, agent), RedisClusterCommands::llen),
                redis.call(redis.key(Key.REVIEW_OF, agent), RedisClusterCommands::zcard),
                new UsageCounts(redis).of(agent));
    }

    private static AgentReport row(
            String agent, Fleet fleet, @Nullable String muted, long queued, long inReview, Usage.Recent usage) {
        boolean review = !agent.equals(UsageCounts.REST) && fleet.of(agent).review();
        return new AgentReport(agent, muted, review, queued + inReview, inReview, usage.hour(), usage.day());
    }
}
