package io.boardpool.lab.chaos.check;

import io.boardpool.lab.chaos.check.BoardHistory.Hit;
import io.boardpool.lab.chaos.check.BoardHistory.Label;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A request reaches only the board that it is for, and only while that is configured. A proxied write goes once. */
final class RoutingCheck {
    private RoutingCheck() {}

    static List<String> violations(BoardHistory board, History.Setup setup, Versions versions) {
        List<String> violations = new ArrayList<>();
        Set<Label> written = new HashSet<>();
        for (Hit hit : board.hits()) {
            Label label = hit.label();
            if (!label.equals(Label.NONE) && !label.board().equals(board.name())) {
                violations.add("routing: " + label.text() + " reached the wrong board");
            }
            List<String> open = setup.confined().get(label.agent());
            if (open != null && !open.contains(board.name())) {
                violations.add("routing: " + label.text() + " reached a board that its token does not open");
            }
            if (versions.possibleFor(hit).stream().noneMatch(it -> it.limits().containsKey(board.name()))) {
                violations.add("routing: %s sent a request at %s, while the board was taken out"
                        .formatted(hit.worker(), hit.atMs()));
            }
            if (!board.polled() && hit.method().equals("POST") && !written.add(label)) {
                violations.add("routing: the proxy sent " + label.text() + " again");
            }
        }
        return violations;
    }
}
