package io.boardpool.lab.chaos.check;

import static io.boardpool.lab.chaos.check.History.text;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs every check on a history, and sums it up. */
public final class Checker {
    private Checker() {}

    public static CheckReport check(History history) {
        Set<History.Hit> late = LateHits.in(history);
        DeliveryCheck posts = new DeliveryCheck(history, late);
        List<String> violations = Stream.of(
                        history.incidents(),
                        WindowCheck.violations(history, late),
                        HoldCheck.violations(history),
                        ChangeCheck.violations(history),
                        posts.violations(),
                        WorkCheck.violations(history))
                .flatMap(List::stream)
                .toList();
        return new CheckReport(summary(history, posts, late.size()), violations);
    }

    private static List<String> summary(History history, DeliveryCheck posts, int late) {
        History.Setup setup = history.setup();
        long epochs = history.changes().stream()
                .map(event -> text(event, "epoch"))
                .distinct()
                .count();
        return List.of(
                "run         seed %s, board %s, %s s of faults"
                        .formatted(setup.seed(), setup.generation(), (setup.healedMs() - setup.beganMs()) / 1000),
                "faults      " + counters(history.faults().stream().map(History.Injection::kind)),
                "requests    %s; %s"
                        .formatted(
                                traffic(history, "GET", setup.getLimit()), traffic(history, "POST", setup.postLimit())),
                "holds       " + counters(history.holds().stream().map(History.Hold::key)),
                "changes     " + counters(history.changes().stream().map(event -> text(event, "type"))),
                "posts       " + counters(history.submissions().stream().map(posts::outcome)),
                "epochs      %s with a baseline".formatted(epochs),
                "excused     %s posts that Redis lost, %s requests over a window late"
                        .formatted(posts.excused(), late));
    }

    private static String traffic(History history, String method, int limit) {
        List<History.Hit> hits = WindowCheck.hits(history, method);
        return "%s %s, busiest window %s of %s"
                .formatted(hits.size(), method, WindowCheck.busiest(hits, history.setup()), limit);
    }

    private static String counters(Stream<String> words) {
        List<String> all = words.toList();
        return all.size()
                + all.stream()
                        .distinct()
                        .sorted()
                        .map(word -> Collections.frequency(all, word) + " " + word)
                        .collect(Collectors.joining(", ", all.isEmpty() ? "" : ": ", ""));
    }
}
