package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.NewsState;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** How one section is read. It describes requests and interprets answers, and the engine does all I/O. */
public interface SectionReads {
    /**
     * What a read of the news can do for a section.
     *
     * @param showsWrites whether it finds what the pool has written, so that no scan has to
     * @param settlesDoubts whether it finds all that is new or changed
     */
    record News(boolean showsWrites, boolean settlesDoubts) {}

    /** Empty on a board that names no sections. */
    String name();

    /** The path and query of the first page of a scan. */
    String firstTarget();

    /** The route that messages name for a read. */
    default String route() {
        return firstTarget().split("\\?", -1)[0];
    }

    /** The account that signs its requests, or empty. */
    default String account() {
        return "";
    }

    /** The headers of every request. {@code secret} is the account's, or empty. */
    default Map<String, String> headers(String secret) {
        return Map.of();
    }

    /**
     * Starts a complete read, or goes on with one.
     *
     * @param places all that {@link Pager#takePlace} has given so far, in order
     * @throws IllegalArgumentException if they are damaged, or were made for other routes
     */
    Pager scan(Pager.Start start, List<JsonNode> places);

    /** Compares the board's counters with the stored items. Empty unless that can save a scheduled scan's bytes. */
    default Optional<Pager> checkCounters(Pager.Start start) {
        return Optional.empty();
    }

    /** What follows from the items after a read of the news that began in the state {@code before}. */
    default PollUpdate afterNews(PollState before, PollState now, ItemIndex items) {
        return new PollUpdate();
    }

    /** Whether its news is read at every probe interval, and not only when something names a thread. */
    boolean pollsNews();

    News news(PollState state);

    /** Starts a read of the news, which also fetches {@link NewsState#pending}. Empty if a scan has to do that. */
    Optional<Pager> readNews(Pager.Start start);
}
