package io.boardpool.lab.chaos.check;

import static io.boardpool.lab.chaos.check.History.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A pool that does nothing breaks no promise. So a run must show work, done while the faults were going on. */
final class WorkCheck {
    private static final int LEAST_A_MINUTE = 6;
    private static final List<String> RELOADS =
            List.of("reload-limits", "reload-shares", "reload-board", "reload-broken");
    private static final Map<String, List<String>> REDIS_FAULTS = Map.of(
            "forgetful", List.of("redis-old-snapshot", "redis-empty"),
            "durable", List.of("redis-kill"),
            "cluster", List.of("slot-move", "failover-planned", "failover-kill"));

    private final History.Setup setup;
    private final List<String> violations = new ArrayList<>();

    private WorkCheck(History.Setup setup) {
        this.setup = setup;
    }

    static List<String> violations(History history, List<BoardReport> reports) {
        WorkCheck check = new WorkCheck(history.setup());
        check.faults(history.faults());
        reports.forEach(check::board);
        List<BoardHistory> boards = history.boards();
        check.once("holds", boards.stream().flatMap(board -> board.holds().stream()));
        check.once("taken threads", boards.stream().flatMap(board -> board.reservations().stream()));
        check.once(
                "full shares", reports.stream().flatMap(it -> full(it.windows().shares())));
        check.once("approved posts that were sent", reports.stream().flatMap(it -> it.reviewed(true, "sent")));
        check.once("rejected posts", reports.stream().flatMap(it -> it.reviewed(false, "cancelled")));
        return check.violations;
    }

    private void faults(List<History.Injection> faults) {
        steadily("faults", faults.stream().map(History.Injection::atMs));
        Stream.concat(RELOADS.stream(), REDIS_FAULTS.getOrDefault(setup.redis(), List.of()).stream())
                .forEach(kind ->
                        once(kind, faults.stream().filter(fault -> fault.kind().equals(kind))));
    }

    private void board(BoardReport report) {
        BoardHistory board = report.board();
        String on = " on " + board.name();
        once("full limits" + on, full(report.windows().limits()));
        steadily("agents' reads" + on, agentsHits(board, "GET"));
        steadily("agents' writes" + on, agentsHits(board, "POST"));
        if (board.polled()) {
            steadily(
                    "changes" + on,
                    times(board.changes(), it -> !text(it, "type").equals("baseline")));
            steadily(
                    "sent posts" + on,
                    times(board.results(), it -> text(it, "state").equals("sent")));
        }
    }

    private void steadily(String what, Stream<Long> times) {
        long least = Math.max(1, LEAST_A_MINUTE * (setup.healedMs() - setup.beganMs()) / 60_000);
        require(what, times.filter(atMs -> atMs >= setup.beganMs() && atMs <= setup.healedMs()), least);
    }

    private void once(String what, Stream<?> done) {
        require(what, done, 1);
    }

    private void require(String what, Stream<?> done, long least) {
        long count = done.count();
        if (count < least) {
            violations.add("too little work: %s %s, where the run needs %s".formatted(count, what, least));
        }
    }

    private static Stream<LimitCheck.Use> full(List<LimitCheck.Use> uses) {
        return uses.stream().filter(use -> use.full() > 0);
    }

    private static Stream<Long> agentsHits(BoardHistory board, String method) {
        return board.hits().stream()
                .filter(hit -> hit.method().equals(method) && !hit.label().equals(BoardHistory.Label.NONE))
                .map(BoardHistory.Hit::atMs);
    }

    private static Stream<Long> times(List<Map<String, String>> entries, Predicate<Map<String, String>> which) {
        return entries.stream().filter(which).map(History::timeOf);
    }
}
