package io.boardpool.worker.api;

import static java.util.Comparator.comparing;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.status.BoardSummary;
import io.boardpool.coordinator.status.PoolStatus;
import io.boardpool.coordinator.status.Trouble;
import io.boardpool.worker.service.AgentStatus;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.ParallelReads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * All of this worker's boards at a glance. It reads Redis only when asked, and the more boards there are, the longer it
 * keeps what it read. One board alone is read for every caller.
 */
public final class Overview {
    private static final Duration KEPT_FOR_EACH_BOARD = Duration.ofMillis(100);
    private static final Duration LONGEST_KEPT = Duration.ofSeconds(10);

    /** How long a caller waits for the last reads. */
    private static final long WAIT_MILLIS = 1000;

    /** While a read is under way, the one before it stands in, up to this age. */
    private static final Duration OLDEST_SHOWN = Duration.ofSeconds(20);

    /** {@code status} is empty if it could not be read. */
    public record BoardEntry(ServedBoard board, Optional<PoolStatus> status, BoardSummary summary) {}

    /** The answer of {@code GET /v1/boards}. */
    public record BoardList(
            List<BoardSummary> boards, @Nullable String configProblem) {}

    /** With neither a status nor a failure, the board has never run. */
    private record Reading(Optional<PoolStatus> status, Optional<String> failure, long atNanos) {}

    private record Reads(Optional<Reading> earlier, CompletableFuture<Reading> latest) {
        Optional<Reading> newest() {
            return latest.isDone() ? Optional.of(latest.join()) : earlier;
        }
    }

    private final ServedBoards boards;
    private final Executor threads;
    private final Map<ServedBoard, Reads> reads = new WeakHashMap<>();

    /** {@code threads} must not queue. */
    public Overview(ServedBoards boards, Executor threads) {
        this.boards = boards;
        this.threads = threads;
    }

    public BoardList list() {
        return new BoardList(
                entries().stream().map(BoardEntry::summary).toList(),
                configProblem().orElse(null));
    }

    /** An agent gets its own boards, judged by the status that it may see, and no word on the configuration. */
    public BoardList list(Access access) {
        if (!access.isAgent()) {
            return list();
        }
        return new BoardList(
                entries().stream()
                        .filter(entry -> access.opens(entry.board().name()))
                        .map(entry -> summaryFor(access.agent(), entry))
                        .sorted(BoardSummary.TROUBLED_FIRST)
                        .toList(),
                null);
    }

    private static BoardSummary summaryFor(String agent, BoardEntry entry) {
        BoardSummary whole = entry.summary();
        return entry.status()
                .filter(status -> whole.asOf() != null)
                .map(status -> BoardSummary.of(AgentStatus.of(status, agent)).orAt(whole.board()))
                .orElseGet(() -> BoardSummary.without(
                        whole.name(), whole.board(), whole.troubles().get(0), ""));
    }

    public Optional<String> configProblem() {
        return boards.configProblem().map(problem -> Text.printable(problem, 2000));
    }

    /** The troubled boards first. */
    public List<BoardEntry> entries() {
        List<ServedBoard> all = List.copyOf(boards.all());
        return all.size() == 1 ? List.of(entry(all.get(0), read(all.get(0)))) : entriesOfSeveral(all);
    }

    /** Callers that queue here get what the first of them has read. */
    private synchronized List<BoardEntry> entriesOfSeveral(List<ServedBoard> all) {
        reads.values().removeIf(failedByBug -> failedByBug.latest().isCompletedExceptionally());
        Duration kept = Durations.min(KEPT_FOR_EACH_BOARD.multipliedBy(all.size()), LONGEST_KEPT);
        List<ServedBoard> due = all.stream().filter(board -> isDue(board, kept)).toList();
        List<CompletableFuture<Reading>> started = ParallelReads.start(due, Overview::read, threads);
        for (int i = 0; i < due.size(); i++) {
            reads.put(due.get(i), new Reads(newest(due.get(i)), started.get(i)));
        }
        CompletableFuture.allOf(started.toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, WAIT_MILLIS, TimeUnit.MILLISECONDS)
                .join();
        return all.stream()
                .map(board -> entry(
                        board,
                        newest(board)
                                .filter(reading -> reading.failure().isPresent()
                                        || age(board, reading).compareTo(OLDEST_SHOWN) < 0)
                                .orElseGet(() -> failed(board, "The pool's Redis has not answered yet."))))
                .sorted(comparing(BoardEntry::summary, BoardSummary.TROUBLED_FIRST))
                .toList();
    }

    /** After a failure it is left to the heartbeat to find out when Redis is back. */
    private boolean isDue(ServedBoard board, Duration kept) {
        Reads known = reads.get(board);
        if (known == null || !known.latest().isDone()) {
            return known == null;
        }
        Reading last = known.latest().join();
        return age(board, last).compareTo(kept) >= 0 && (last.failure().isEmpty() || board.lastHeartbeatWorked());
    }

    private Optional<Reading> newest(ServedBoard board) {
        return Optional.ofNullable(reads.get(board)).flatMap(Reads::newest);
    }

    private static Reading read(ServedBoard board) {
        try {
            return new Reading(
                    board.services().inspector().status(),
                    Optional.empty(),
                    ticker(board).nanos());
        } catch (RedisUnavailableException away) {
            return failed(board, ApiException.of(away).detail());
        }
    }

    private static Reading failed(ServedBoard board, String why) {
        return new Reading(Optional.empty(), Optional.of(why), ticker(board).nanos());
    }

    private static Duration age(ServedBoard board, Reading reading) {
        return ticker(board).since(reading.atNanos());
    }

    private static Ticker ticker(ServedBoard board) {
        return board.services().ticker();
    }

    private static BoardEntry entry(ServedBoard board, Reading reading) {
        return new BoardEntry(board, reading.status(), summary(board, reading));
    }

    private static BoardSummary summary(ServedBoard board, Reading reading) {
        String url = board.gateway().boardUrl().toString();
        Optional<String> refusal = board.refusal();
        if (refusal.isPresent()) {
            return BoardSummary.without(board.name(), url, Trouble.REFUSED, refusal.get());
        }
        if (reading.status().isEmpty()) {
            Trouble why = reading.failure().isPresent() ? Trouble.REDIS_AWAY : Trouble.NEVER_RAN;
            return BoardSummary.without(
                    board.name(), url, why, reading.failure().orElse(""));
        }
        PoolStatus status = reading.status().get();
        if (!board.lastHeartbeatWorked()) {
            String detail = "Redis does not take this worker's heartbeat. "
                    + String.join("; ", status.poll().warnings());
            return BoardSummary.without(board.name(), url, Trouble.REDIS_AWAY, detail.strip());
        }
        return BoardSummary.of(status).orAt(url);
    }
}
