package io.boardpool.worker.cli;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.RedisConnections;
import io.boardpool.coordinator.status.BoardSummary;
import io.boardpool.coordinator.status.Inspector;
import io.boardpool.coordinator.status.Trouble;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Several boards for {@code boardpool status}, a line each. */
final class BoardTable {
    private static final List<String> HEADINGS =
            List.of("NAME", "STATE", "LEADER", "ITEMS", "WAITING", "LAST READ", "URL", "DETAIL");
    private static final String NONE = "-";

    private BoardTable() {}

    /** The troubled boards first. It throws only if Redis answers for none of them. */
    static List<BoardSummary> read(RedisConnections connections, List<String> names) {
        return SeveralBoards.read(connections, names, BoardTable::read, unread -> unread).stream()
                .sorted(BoardSummary.TROUBLED_FIRST)
                .toList();
    }

    private static BoardSummary read(BoardRedis redis) {
        return new Inspector(redis)
                .status()
                .map(BoardSummary::of)
                .orElseGet(() -> BoardSummary.without(redis.name(), "", Trouble.NEVER_RAN, ""));
    }

    static List<String> lines(List<BoardSummary> boards) {
        List<String> lines =
                new ArrayList<>(Columns.lines(HEADINGS, boards.stream().map(BoardTable::row)));
        long troubled =
                boards.stream().filter(board -> !board.troubles().isEmpty()).count();
        lines.add(troubled + " of " + boards.size() + " in trouble. --name NAME shows one board in detail.");
        return lines;
    }

    private static List<String> row(BoardSummary board) {
        Instant lastRead = board.lastRead();
        Instant now = board.asOf();
        return List.of(
                board.name(),
                board.state(),
                requireNonNullElse(board.leader(), NONE),
                Objects.toString(board.items(), NONE),
                Objects.toString(board.postsWaiting(), NONE),
                lastRead == null || now == null ? NONE : Durations.format(Duration.between(lastRead, now)) + " ago",
                board.orAt(NONE).board(),
                board.detail());
    }
}
