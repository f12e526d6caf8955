package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.PollState;
import java.util.Optional;

/** What differs between a scan and a read of the news. {@link BoardReader} takes either through its pages. */
interface ReadKind {
    /** The section's read that is under way in this process. */
    Optional<Read> open(SectionStep section);

    /** Begins a read unless one is open, and stores what keeps a crash loop from sending its request again at once. */
    Read beforePage(SectionStep section);

    void afterPage(Read read, PollState state);

    void conclude(Read read, PollState state, Pager.Coverage coverage) throws PollFailure;

    void fail(Read read, PollState state, PollFailure failure);

    /** Whether no section has an open read. */
    boolean isIdle();

    /** Drops all that is in memory only. */
    void forget();
}
