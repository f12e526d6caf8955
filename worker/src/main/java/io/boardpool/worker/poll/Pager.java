package io.boardpool.worker.poll;

import io.boardpool.worker.board.Outcome;
import java.util.Map;
import java.util.Optional;

/** One pass over a board's pages: which page comes next, and whether those read so far add up to the whole board. */
public interface Pager {

    /** {@code conditions} are the headers that allow a 304. */
    record Page(String target, Map<String, String> conditions) {}

    /**
     * What the pages said about the board. {@link StoredCopy} describes the first four.
     *
     * @param sameValidators whether there are validators, and they are those that are stored
     * @param unchanged whether every page was a 304
     */
    record Summary(
            String updatedAt,
            String boardFields,
            boolean paged,
            String validators,
            boolean sameValidators,
            boolean unchanged) {}

    enum Coverage {
        /** Every thread was seen. */
        WHOLE,
        /** Some pages were a 304, and the count shows that no thread is gone. */
        WHOLE_BY_COUNT,
        /** Some pages were a 304 and a thread is gone: only a scan without validators can tell which. */
        AMBIGUOUS,
        /** The pages did not add up, so a thread may have been skipped. */
        INCONSISTENT,
        /** Page one showed that the board has not changed, and the scan ended there. */
        FIRST_PAGE,
        /** A page may be older than the stored copy, and the scan ended there. */
        STALE_COPY
    }

    /** Empty after the last page. */
    Optional<Page> next();

    /** Takes the 200 or 304 for the next page. Returns when that page says the board last changed, or the empty string. */
    String accept(Outcome.Answered answer) throws PollFailure;

    /** Call once, after the last page. Gives one of the first four values. */
    Coverage coverage();

    Summary summary();
}
