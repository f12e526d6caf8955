package io.boardpool.lab.chaos.check;

import io.boardpool.lab.chaos.check.BoardHistory.Hit;
import io.boardpool.lab.chaos.check.History.Limit;
import io.boardpool.lab.chaos.check.History.Version;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * No window of the board's own log holds more than a limit, or more than a share of one agent. The request that got its
 * token last was counted with all the others, so a window may hold the largest limit that any of them can have met.
 */
final class LimitCheck {
    /** How many windows ended at a request, and how many of those held just what was allowed. */
    record Use(String what, int windows, int full) {}

    private final Versions versions;
    private final List<String> violations = new ArrayList<>();
    private final List<Use> limits = new ArrayList<>();
    private final List<Use> shares = new ArrayList<>();

    LimitCheck(BoardHistory board, Versions versions, Set<Hit> late) {
        this.versions = versions;
        List<Hit> hits = board.hits().stream()
                .filter(hit -> !late.contains(hit))
                .sorted(Comparator.comparingLong(Hit::atNanos))
                .toList();
        limits.addAll(check("limit:", hits, version -> version.limitsOf(board.name())));
        grouped(hits, hit -> hit.label().agent()).forEach((agent, own) -> {
            if (!agent.isEmpty()) {
                shares.addAll(check("share: " + agent + " has", own, version -> version.shareOf(agent)));
            }
        });
    }

    List<String> violations() {
        return violations;
    }

    List<Use> limits() {
        return limits;
    }

    List<Use> shares() {
        return shares;
    }

    private List<Use> check(String subject, List<Hit> hits, Function<Version, List<Limit>> linesOf) {
        Map<String, Limit> lines = new TreeMap<>();
        versions.all().forEach(version -> linesOf.apply(version).forEach(line -> lines.put(line.name(), line)));
        List<Use> uses = new ArrayList<>();
        for (Limit line : lines.values()) {
            List<Hit> bound = hits.stream()
                    .filter(hit -> hit.kinds().anyMatch(line.kinds()::contains))
                    .toList();
            int full = 0;
            for (List<Hit> counted : grouped(bound, hit -> line.eachAccount() ? hit.account() : "")
                    .values()) {
                full += fullWindows(subject, line, counted, linesOf);
            }
            uses.add(new Use(line.name(), bound.size(), full));
        }
        return uses;
    }

    private int fullWindows(String subject, Limit line, List<Hit> hits, Function<Version, List<Limit>> linesOf) {
        List<Integer> maxima =
                hits.stream().map(hit -> largestMax(hit, line, linesOf)).toList();
        long windowNanos = TimeUnit.MILLISECONDS.toNanos(line.perMs());
        int full = 0;
        int first = 0;
        for (int last = 0; last < hits.size(); last++) {
            while (hits.get(last).atNanos() - hits.get(first).atNanos() >= windowNanos) {
                first++;
            }
            int count = last - first + 1;
            int allowed = maxima.subList(first, last + 1).stream().reduce(0, Math::max);
            if (count == allowed) {
                full++;
            } else if (count > allowed) {
                violations.add("%s %s %s, up to %s, where %s are allowed"
                        .formatted(subject, count, line.name(), hits.get(last).atMs(), allowed));
            }
        }
        return full;
    }

    /** A version without the board has no lines, and grants nothing. One that only lacks this line leaves it unbound. */
    private int largestMax(Hit hit, Limit line, Function<Version, List<Limit>> linesOf) {
        return versions.possibleFor(hit).stream()
                .map(linesOf)
                .filter(lines -> !lines.isEmpty())
                .mapToInt(lines -> lines.stream()
                        .filter(other -> other.name().equals(line.name()))
                        .mapToInt(Limit::max)
                        .min()
                        .orElse(Integer.MAX_VALUE))
                .max()
                .orElse(0);
    }

    private static Map<String, List<Hit>> grouped(List<Hit> hits, Function<Hit, String> by) {
        return hits.stream().collect(Collectors.groupingBy(by, TreeMap::new, Collectors.toList()));
    }
}
