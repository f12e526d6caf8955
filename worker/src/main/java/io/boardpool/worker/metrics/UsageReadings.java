package io.boardpool.worker.metrics;

import static java.util.Comparator.comparing;

import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.agents.Usage;
import io.boardpool.coordinator.agents.UsageCounts;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.worker.api.Overview.BoardEntry;
import io.boardpool.worker.service.Services;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Each board's usage by the label {@code agent}. It is read again only with a new status. Not for several threads. */
final class UsageReadings {
    /** So many agents get a label in one scrape, in equal parts for its boards. */
    private static final int MOST_LABELS = 1000;

    private static final int FEWEST_LABELS_FOR_A_BOARD = 10;

    /** Boards that a scrape has not come to by then show their earlier figures, and go first in the next. */
    private static final Duration READING_TIME = Duration.ofSeconds(1);

    private record Reading(Instant asOf, Map<String, Usage.Recent> byLabel) {
        static final Reading NONE = new Reading(Instant.EPOCH, Map.of());
    }

    private final Map<String, Reading> readings = new HashMap<>();

    void refresh(List<BoardEntry> entries) {
        List<BoardEntry> readable = entries.stream()
                .filter(entry -> entry.status().isPresent())
                .sorted(comparing(entry -> last(entry.board().name()).asOf()))
                .toList();
        readings.keySet()
                .retainAll(readable.stream().map(entry -> entry.board().name()).collect(Collectors.toSet()));
        Ticker.Deadline deadline = Ticker.SYSTEM.after(READING_TIME);
        for (BoardEntry entry : readable) {
            Services board = entry.board().services();
            Instant asOf = entry.status().orElseThrow().asOf();
            if (!deadline.hasPassed() && !asOf.equals(last(board.board()).asOf())) {
                int labels = Math.max(MOST_LABELS / entries.size(), FEWEST_LABELS_FOR_A_BOARD);
                readings.put(board.board(), new Reading(asOf, read(board, labels)));
            }
        }
    }

    /** Empty if it could not be read. */
    Map<String, Usage.Recent> of(String board) {
        return last(board).byLabel();
    }

    private Reading last(String board) {
        return readings.getOrDefault(board, Reading.NONE);
    }

    private static Map<String, Usage.Recent> read(Services board, int labels) {
        try {
            return byLabel(new UsageCounts(board.redis()).all(), board.fleet().names(), labels);
        } catch (RedisUnavailableException away) {
            return Map.of();
        }
    }

    /** Callers invent names, so only the busiest of the configured agents get a label. All others add up under {@code *}. */
    static Map<String, Usage.Recent> byLabel(Map<String, Usage.Recent> byAgent, Set<String> configured, int labels) {
        Set<String> labelled = byAgent.entrySet().stream()
                .filter(agent -> configured.contains(agent.getKey()))
                .sorted(comparing((Map.Entry<String, Usage.Recent> agent) ->
                                -agent.getValue().day().total())
                        .thenComparing(Map.Entry::getKey))
                .limit(labels)
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
        Map<String, Usage.Recent> byLabel = new HashMap<>();
        byAgent.forEach((agent, usage) ->
                byLabel.merge(labelled.contains(agent) ? agent : Fleet.OTHERS, usage, Usage.Recent::plus));
        return byLabel;
    }
}
