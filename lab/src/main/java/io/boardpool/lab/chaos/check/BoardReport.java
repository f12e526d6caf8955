package io.boardpool.lab.chaos.check;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the checks of one board found. */
record BoardReport(BoardHistory board, LimitCheck windows, DeliveryCheck posts, int late, List<String> violations) {

    static BoardReport of(BoardHistory board, History.Setup setup, Versions versions) {
        Set<BoardHistory.Hit> late = LateHits.in(board, setup);
        LimitCheck windows = new LimitCheck(board, versions, late);
        DeliveryCheck posts = new DeliveryCheck(board, setup, versions, late);
        List<String> violations = Stream.of(
                        breakViolations(board, setup),
                        RoutingCheck.violations(board, setup, versions),
                        windows.violations(),
                        HoldCheck.violations(board),
                        board.polled() ? ChangeCheck.violations(board) : List.<String>of(),
                        posts.violations(),
                        ReviewCheck.violations(board, setup),
                        TakeCheck.violations(board))
                .flatMap(List::stream)
                .map(violation -> "[" + board.name() + "] " + violation)
                .toList();
        return new BoardReport(board, windows, posts, late.size(), violations);
    }

    /** A break is what excuses a loss, so a history of a durable Redis must claim none. */
    private static List<String> breakViolations(BoardHistory board, History.Setup setup) {
        return setup.redis().equals("durable") && !board.breaks().isEmpty()
                ? List.of("history: it claims that a durable Redis may have lost writes")
                : List.of();
    }

    /** The posts that got this verdict, and ended in this state. */
    Stream<BoardHistory.Submission> reviewed(boolean approved, String state) {
        Set<BoardHistory.Label> labels = board.verdicts().stream()
                .filter(verdict -> verdict.approved() == approved)
                .map(BoardHistory.Verdict::label)
                .collect(Collectors.toSet());
        return board.submissions().stream()
                .filter(post ->
                        labels.contains(post.label()) && posts.outcome(post).equals(state));
    }
}
