package io.boardpool.worker.poll;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.feed.StoredItem;
import io.boardpool.worker.board.BoardUrl;
import io.boardpool.worker.board.Outcome;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** One pass over pages, for a scan or for the news: which page comes next, and what those read so far add up to. */
public interface Pager {
    /**
     * What a pass starts with.
     *
     * @param diff takes the items
     * @param state that of the section
     * @param conditional whether validators may be used
     */
    record Start(BoardDiff diff, PollState state, BoardUrl url, boolean conditional) {}

    /** {@code conditions} are the headers that allow a 304. */
    record Page(String target, Map<String, String> conditions) {}

    /**
     * What the pages said.
     *
     * @param updatedAt when the board last changed, in its own words; or empty
     * @param learned the fields of {@code poll} that are stored with the last of the items
     * @param sameValidators whether there are validators, and they are those that are stored
     * @param unchanged whether every page was a 304
     */
    record Summary(String updatedAt, PollUpdate learned, boolean sameValidators, boolean unchanged) {}

    enum Coverage {
        /** All that the pass was for was seen. */
        WHOLE,
        /** Some pages were a 304, and the count shows that no thread is gone. */
        WHOLE_BY_COUNT,
        /** Only a scan without validators can tell what has happened. */
        AMBIGUOUS,
        /** The pages did not add up, so a thread may have been skipped. */
        INCONSISTENT,
        /** Page one showed that the board has not changed, and the scan ended there. */
        FIRST_PAGE,
        /** The board's counters match the stored items, and the scan is put off. */
        COUNTERS_MATCH,
        /** A page may be older than the stored copy, and the pass ended there. */
        STALE_COPY
    }

    /** Empty after the last page. */
    Optional<Page> next();

    /**
     * Takes the 200 or 304 for the next page. Returns when that page says the board last changed, or the empty string.
     * After a failure, the same page can be tried again.
     */
    String accept(Outcome.Answered answer) throws PollFailure;

    /** Offers a refusal of the next page. True if the pass goes on without that page. */
    default boolean skip(int status) {
        return false;
    }

    /** Call once, after the last page. Gives neither {@code FIRST_PAGE} nor {@code STALE_COPY}. */
    Coverage coverage();

    Summary summary();

    /** What {@link SectionReads#scan} needs, beside the earlier results of this method, to go on from here. */
    default JsonNode takePlace() {
        return Json.object();
    }

    /** How far a scan has come, in a few words. */
    default String progress() {
        return "";
    }

    /** By target, the pages of a scan that the next one may ask for with their validators. They are not stored. */
    default Map<String, KnownPage> knownPages() {
        return Map.of();
    }

    /** Of the stored items that a scan did not find, the fields of those that have only left what the pool keeps. */
    default Set<String> forgotten(List<StoredItem> missing) {
        return Set.of();
    }
}
