package io.boardpool.lab.chaos.check;

import static io.boardpool.lab.chaos.check.History.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** A pool that does nothing breaks no promise. So a run must show work, done while the faults were going on. */
final class WorkCheck {
    private static final int LEAST_A_MINUTE = 6;

    private WorkCheck() {}

    static List<String> violations(History history) {
        History.Setup setup = history.setup();
        Map<String, LongStream> work = new TreeMap<>(Map.of(
                "faults", history.faults().stream().mapToLong(History.Injection::atMs),
                "holds", history.holds().stream().mapToLong(History.Hold::seenMs),
                "changes",
                        times(history.changes(), event -> !text(event, "type").equals("baseline")),
                "sent posts",
                        times(history.results(), result -> text(result, "state").equals("sent")),
                "agents' reads", times(history.requests(), WorkCheck::isAgentsRead)));
        long wanted = Math.max(1, LEAST_A_MINUTE * (setup.healedMs() - setup.beganMs()) / 60_000);
        List<String> violations = new ArrayList<>();
        work.forEach((what, times) -> {
            long done = times.filter(atMs -> atMs >= setup.beganMs() && atMs <= setup.healedMs())
                    .count();
            // Only some kinds of fault bring a hold, and a short run meets few of them.
            long least = what.equals("holds") ? 1 : wanted;
            if (done < least) {
                violations.add("too little work: %s %s, where the run needs %s".formatted(done, what, least));
            }
        });
        Map.of("GET", setup.getLimit(), "POST", setup.postLimit()).forEach((method, limit) -> {
            if (2 * WindowCheck.busiest(WindowCheck.hits(history, method), setup) <= limit) {
                violations.add("too little work: no window used over half of the " + method + " limit");
            }
        });
        return violations;
    }

    private static boolean isAgentsRead(Map<String, String> request) {
        return text(request, "method").equals("GET") && !text(request, "caller").equals("poller");
    }

    private static LongStream times(List<Map<String, String>> entries, Predicate<Map<String, String>> which) {
        return entries.stream().filter(which).mapToLong(History::timeOf);
    }
}
