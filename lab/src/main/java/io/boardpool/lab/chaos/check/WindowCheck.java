package io.boardpool.lab.chaos.check;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** No window of the board's own log holds more than the limit. */
final class WindowCheck {
    private WindowCheck() {}

    static List<String> violations(History history, Set<History.Hit> late) {
        History.Setup setup = history.setup();
        List<String> violations = new ArrayList<>();
        for (String method : List.of("GET", "POST")) {
            int limit = method.equals("GET") ? setup.getLimit() : setup.postLimit();
            List<History.Hit> hits = hits(history, method).stream()
                    .filter(hit -> !late.contains(hit))
                    .toList();
            for (int last = 0; last < hits.size(); last++) {
                int count = inWindow(hits, last, setup);
                if (count > limit) {
                    violations.add("limit: %s %s in the window that ends at %s, where %s are allowed"
                            .formatted(count, method, hits.get(last).atMs(), limit));
                }
            }
        }
        return violations;
    }

    static List<History.Hit> hits(History history, String method) {
        return history.hits().stream()
                .filter(hit -> hit.method().equals(method))
                .sorted(Comparator.comparingLong(History.Hit::atNanos))
                .toList();
    }

    static int busiest(List<History.Hit> hits, History.Setup setup) {
        return IntStream.range(0, hits.size())
                .map(last -> inWindow(hits, last, setup))
                .max()
                .orElse(0);
    }

    private static int inWindow(List<History.Hit> hits, int last, History.Setup setup) {
        long windowNanos = TimeUnit.MILLISECONDS.toNanos(setup.windowMs());
        int first = last;
        while (first > 0 && hits.get(last).atNanos() - hits.get(first - 1).atNanos() < windowNanos) {
            first--;
        }
        return last - first + 1;
    }
}
