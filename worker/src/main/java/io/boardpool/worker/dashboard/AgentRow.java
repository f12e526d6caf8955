package io.boardpool.worker.dashboard;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.agents.Usage;
import io.boardpool.coordinator.agents.UsageCounts;
import io.boardpool.coordinator.outbox.Backlog;
import io.boardpool.coordinator.outbox.Backlog.OpenCounts;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.status.Operator;
import io.boardpool.coordinator.work.Reservations;
import io.boardpool.coordinator.work.Reservations.Holder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An agent in the page's table. Unlike the API's report, it counts failed posts too, and no post is read for it.
 *
 * @param agent empty for the usage of all names that have no row of their own
 * @param muted the reason, or null
 * @param review whether the configuration holds its posts for a person
 * @param taken the ids of the threads that it holds
 */
record AgentRow(
        String agent,
        @Nullable String muted,
        boolean review,
        long inReview,
        long queued,
        long givenUp,
        List<String> taken,
        Usage hour,
        Usage day) {

    /** {@code only} is one agent's name, or empty for each agent that is configured or muted, or has posts, threads or usage. */
    static List<AgentRow> of(BoardRedis redis, Fleet fleet, String only) {
        Map<String, OpenCounts> open = new Backlog(redis)
                .counts(only).stream().collect(toMap(OpenCounts::agent, counts -> counts, (first, again) -> first));
        Map<String, String> muted = new Operator(redis, "").muted();
        Map<String, List<String>> taken = new Reservations(redis)
                .holders().stream().collect(groupingBy(Holder::agent, mapping(Holder::thread, toList())));
        UsageCounts counts = new UsageCounts(redis);
        Map<String, Usage.Recent> usage = only.isEmpty() ? counts.all() : Map.of(only, counts.of(only));
        Stream<String> agents = only.isEmpty()
                ? Stream.of(fleet.names(), muted.keySet(), open.keySet(), taken.keySet(), usage.keySet())
                        .flatMap(Set::stream)
                        .distinct()
                : Stream.of(only);
        return agents.map(agent -> {
                    OpenCounts posts = open.getOrDefault(agent, OpenCounts.NONE);
                    Usage.Recent used = usage.getOrDefault(agent, Usage.Recent.NONE);
                    return new AgentRow(
                            agent,
                            muted.get(agent),
                            !agent.isEmpty() && fleet.of(agent).review(),
                            posts.inReview(),
                            posts.queued(),
                            posts.givenUp(),
                            taken.getOrDefault(agent, List.of()),
                            used.hour(),
                            used.day());
                })
                .toList();
    }
}
