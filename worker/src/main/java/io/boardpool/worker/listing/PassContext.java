package io.boardpool.worker.listing;

import io.boardpool.coordinator.feed.PollState;
import io.boardpool.worker.poll.Pager;
import java.util.Set;

/**
 * What all listings of one pass over a section share.
 *
 * @param isScan false for a read of the news
 * @param namedThreads the board's ids of the threads whose replies are fetched whether or not anything has moved
 * @param horizonMs a collection with {@code since} is kept back to this time
 */
record PassContext(
        DeclaredReads reads,
        Pager.Start start,
        boolean isScan,
        RecordReporter reporter,
        Set<String> namedThreads,
        long horizonMs) {
    PollState state() {
        return start.state();
    }
}
