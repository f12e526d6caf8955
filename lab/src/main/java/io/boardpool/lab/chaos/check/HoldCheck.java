package io.boardpool.lab.chaos.check;

import static io.boardpool.lab.chaos.check.History.number;
import static io.boardpool.lab.chaos.check.History.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** No permit is granted during a recorded hold, even if Redis is lost meanwhile. */
final class HoldCheck {
    private HoldCheck() {}

    static List<String> violations(BoardHistory board) {
        List<String> violations = new ArrayList<>();
        for (Map<String, String> request : board.requests()) {
            long grantedMs = number(request, "granted_ms");
            board.holds().stream()
                    .filter(hold -> hold.seenMs() < grantedMs && grantedMs < hold.untilMs())
                    .filter(hold -> hold.method().equals(text(request, "method")))
                    .findFirst()
                    .ifPresent(hold -> violations.add("hold: %s got a token at %s, during %s"
                            .formatted(text(request, "worker"), grantedMs, hold)));
        }
        return violations;
    }
}
