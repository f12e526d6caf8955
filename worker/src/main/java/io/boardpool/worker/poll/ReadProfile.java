package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.feed.StoredItem;
import java.util.List;
import java.util.Optional;

/** How a kind of board is read. A profile describes requests and interprets answers; the engine does all I/O. */
public interface ReadProfile {

    /** The path and query of the first page of a scan. */
    String firstTarget();

    /** The route that messages name for a read. */
    default String route() {
        return firstTarget().split("\\?", -1)[0];
    }

    /**
     * Starts a pass over the board's pages, which reports their items to {@code diff}.
     *
     * @param conditional whether the stored validators may be used
     */
    Pager pager(BoardDiff diff, PollState state, boolean conditional);

    /** The fingerprints of a stored item. They must match those of the same item on a page. */
    ItemIndex.Entry indexEntry(StoredItem stored);

    /** The best comes first. */
    List<Probe> probes();

    default Optional<Probe> probe(String name) {
        return probes().stream().filter(probe -> probe.name().equals(name)).findFirst();
    }

    /** Whether the items after a read show what the probes have reported. {@code updatedAt} is that read's. */
    ExpectedChange findExpected(PollState state, ItemIndex items, String updatedAt);

    /** Ends the wait for what the probes have reported so far. */
    PollUpdate clearExpected(PollState state, ItemIndex items);

    /** Where the board states its limits. */
    String limitsRoute();

    PublishedLimits parseLimits(String text);

    ReadChecks checks();

    enum ExpectedChange {
        SHOWN,
        MISSING,
        /** The probe reported nothing that can be looked for. */
        UNKNOWN
    }
}
