package io.boardpool.lab.chaos.check;

import io.boardpool.lab.chaos.check.BoardHistory.Hit;
import io.boardpool.lab.chaos.check.BoardHistory.Label;
import io.boardpool.lab.chaos.check.BoardHistory.Verdict;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** No write of a reviewed agent reaches the board before an operator has approved it, even if the board refuses it. */
final class ReviewCheck {
    private ReviewCheck() {}

    static List<String> violations(BoardHistory board, History.Setup setup) {
        Map<Label, Verdict> verdicts = new HashMap<>();
        board.verdicts().forEach(verdict -> verdicts.put(verdict.label(), verdict));
        List<String> violations = new ArrayList<>();
        for (Hit hit : board.hits()) {
            Label label = hit.label();
            if (hit.method().equals("POST") && setup.reviewed().contains(label.agent())) {
                Verdict verdict = verdicts.get(label);
                if (verdict != null && !verdict.approved()) {
                    violations.add("review: " + label.text() + " was rejected, and was sent");
                } else if (verdict == null || hit.atMs() < verdict.atMs()) {
                    violations.add("review: " + label.text() + " was sent without approval");
                }
            }
        }
        return violations;
    }
}
