package io.boardpool.worker.poll;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Decides whose page is next. Sections take turns page by page, and news goes ahead of scans without starving them. */
final class ReadTurns {
    private static final int MOST_NEWS_IN_A_ROW = 4;

    /** A page that a section wants, from that time on. */
    record Turn(SectionStep section, NextStep step) {}

    private final Map<String, Long> lastServed = new HashMap<>();
    private long served;
    private int newsInARow;

    /** The one to serve now, or else the earliest. */
    Optional<Turn> next(List<Turn> wanted, long nowMs) {
        Comparator<Turn> order = Comparator.<Turn, Long>comparing(
                        turn -> Math.max(turn.step().atMs(), nowMs))
                .thenComparing(turn -> isNews(turn) == scanIsOverdue())
                .thenComparing(turn -> lastServed.getOrDefault(key(turn), 0L));
        return wanted.stream().min(order);
    }

    boolean scanIsOverdue() {
        return newsInARow >= MOST_NEWS_IN_A_ROW;
    }

    void serve(Turn turn) {
        lastServed.put(key(turn), ++served);
        newsInARow = isNews(turn) ? Math.min(newsInARow + 1, MOST_NEWS_IN_A_ROW) : 0;
    }

    private static boolean isNews(Turn turn) {
        return turn.step().kind() == NextStep.Kind.NEWS;
    }

    private static String key(Turn turn) {
        return isNews(turn) + turn.section().name();
    }
}
