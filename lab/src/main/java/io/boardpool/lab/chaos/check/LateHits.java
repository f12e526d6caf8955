package io.boardpool.lab.chaos.check;

import static io.boardpool.lab.chaos.check.History.number;
import static io.boardpool.lab.chaos.check.History.text;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the requests that reached the board more than a window after their deadline, where the promises end. That
 * takes proof: a logged permit that went on the wire and that no other request can have used.
 */
final class LateHits {
    private static final Pattern LONG_POLL = Pattern.compile("[?&]wait=([0-9]+)");

    private record Route(String worker, String method, String path) {
        static Route of(String worker, String method, String target) {
            return new Route(worker, method, target.split("\\?", -1)[0]);
        }
    }

    private LateHits() {}

    static Set<BoardHistory.Hit> in(BoardHistory board, History.Setup setup) {
        Map<Route, TreeMap<Long, Map<String, String>>> permits = new HashMap<>();
        for (Map<String, String> request : board.requests()) {
            Route route = Route.of(text(request, "worker"), text(request, "method"), text(request, "path"));
            permits.computeIfAbsent(route, unseen -> new TreeMap<>()).put(number(request, "granted_ms"), request);
        }
        Set<BoardHistory.Hit> late = new HashSet<>();
        Set<Map<String, String>> used = new HashSet<>();
        for (BoardHistory.Hit hit : board.hits()) {
            var latest = permits.getOrDefault(Route.of(hit.worker(), hit.method(), hit.target()), new TreeMap<>())
                    .floorEntry(hit.atMs());
            if (latest != null && used.add(latest.getValue()) && isLate(hit, latest.getValue(), setup)) {
                late.add(hit);
            }
        }
        return late;
    }

    private static boolean isLate(BoardHistory.Hit hit, Map<String, String> permit, History.Setup setup) {
        Matcher wait = LONG_POLL.matcher(hit.target());
        long grantedMs = number(permit, "granted_ms");
        long deadlineMs = grantedMs + setup.timeoutMs() + (wait.find() ? 1000 * Long.parseLong(wait.group(1)) : 0);
        boolean answeredEarlier = number(permit, "status") != 0 && grantedMs + number(permit, "took_ms") < hit.atMs();
        return hit.atMs() > deadlineMs + setup.windowMs()
                && !answeredEarlier
                && !text(permit, "error").startsWith("not sent");
    }
}
