package io.boardpool.lab.chaos.check;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** No permit is granted during a recorded hold, even if Redis is lost meanwhile. */
final class HoldCheck {
    private HoldCheck() {}

    static List<String> violations(History history) {
        List<String> violations = new ArrayList<>();
        for (Map<String, String> request : history.requests()) {
            long grantedMs = History.number(request, "granted_ms");
            history.holds().stream()
                    .filter(hold -> hold.seenMs() < grantedMs && grantedMs < hold.untilMs())
                    .filter(hold -> hold.method().equals(request.get("method")))
                    .findFirst()
                    .ifPresent(hold -> violations.add(
                            "hold: %s got a token at %s, during %s".formatted(request.get("worker"), grantedMs, hold)));
        }
        return violations;
    }
}
