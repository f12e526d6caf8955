package io.boardpool.lab.chaos.check;

import static io.boardpool.lab.chaos.check.History.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs every check on a history, and sums it up. */
public final class Checker {
    private Checker() {}

    public static CheckReport check(History history) {
        Versions versions = new Versions(history);
        List<BoardReport> reports = history.boards().stream()
                .map(board -> BoardReport.of(board, history.setup(), versions))
                .toList();
        List<String> violations = new ArrayList<>(history.incidents());
        reports.forEach(report -> violations.addAll(report.violations()));
        violations.addAll(WorkCheck.violations(history, reports));
        return new CheckReport(summary(history, reports), violations);
    }

    private static List<String> summary(History history, List<BoardReport> reports) {
        History.Setup setup = history.setup();
        List<String> lines = new ArrayList<>();
        lines.add("run         seed %s, %s Redis, %s s of faults"
                .formatted(setup.seed(), setup.redis(), (setup.healedMs() - setup.beganMs()) / 1000));
        lines.add("faults      " + counters(history.faults().stream().map(History.Injection::kind)));
        lines.add("requests    "
                + counters(reports, it -> it.board().hits().stream().map(BoardHistory.Hit::method)));
        lines.add("holds       "
                + counters(reports, it -> it.board().holds().stream().map(BoardHistory.Hold::key)));
        lines.add("changes     "
                + counters(reports, it -> it.board().changes().stream().map(event -> text(event, "type"))));
        lines.add("posts       "
                + counters(reports, it -> it.board().submissions().stream().map(it.posts()::outcome)));
        lines.add("reviews     "
                + counters(
                        reports,
                        it -> it.board().verdicts().stream()
                                .map(verdict -> verdict.approved() ? "approved" : "rejected")));
        lines.add("taken       "
                + counters(
                        reports,
                        it -> it.board().reservations().stream()
                                .map(taken -> "on " + it.board().name())));
        for (BoardReport report : reports) {
            lines.add("full        on %s: %s; shares %s"
                    .formatted(
                            report.board().name(),
                            report.windows().limits().stream()
                                    .map(use -> "%s %s of %s".formatted(use.what(), use.full(), use.windows()))
                                    .collect(Collectors.joining("; ")),
                            report.windows().shares().stream()
                                    .mapToInt(LimitCheck.Use::full)
                                    .sum()));
        }
        lines.add("excused     %s posts that Redis lost, %s requests over a window late"
                .formatted(
                        reports.stream().mapToLong(it -> it.posts().excused()).sum(),
                        reports.stream().mapToInt(BoardReport::late).sum()));
        return lines;
    }

    private static String counters(List<BoardReport> reports, Function<BoardReport, Stream<String>> words) {
        return counters(reports.stream().flatMap(words));
    }

    private static String counters(Stream<String> words) {
        Map<String, Long> counts =
                words.collect(Collectors.groupingBy(word -> word, TreeMap::new, Collectors.counting()));
        return counts.values().stream().mapToLong(Long::longValue).sum()
                + counts.entrySet().stream()
                        .map(count -> count.getValue() + " " + count.getKey())
                        .collect(Collectors.joining(", ", counts.isEmpty() ? "" : ": ", ""));
    }
}
