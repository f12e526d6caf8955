package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.feed.StoredItem;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * How a kind of board is read. A profile describes requests and interprets answers; the engine does all I/O.
 *
 * @param firstTarget the path and query of the first page of a scan
 * @param indexEntry gives the fingerprints of a stored item, which must match those of the same item on a page
 * @param probes the best comes first
 * @param limitsRoute where the board states its limits
 */
public record ReadProfile(
        String firstTarget,
        Pagers pagers,
        Function<StoredItem, ItemIndex.Entry> indexEntry,
        List<Probe> probes,
        Function<PollState, Expectations> expectations,
        String limitsRoute,
        Function<String, PublishedLimits> limitsParser,
        ReadChecks checks) {

    public interface Pagers {
        /** Starts a pass that reports its items to {@code diff}. It uses the stored validators only if {@code conditional}. */
        Pager start(BoardDiff diff, PollState state, boolean conditional);
    }

    /** What the probes have reported so far. */
    public interface Expectations {
        /** Whether the items after a read show it. {@code updatedAt} is that read's. */
        ExpectedChange find(ItemIndex items, String updatedAt);

        /** Ends the wait for it. */
        PollUpdate clear(ItemIndex items);
    }

    public enum ExpectedChange {
        SHOWN,
        MISSING,
        /** The probe reported nothing that can be looked for. */
        UNKNOWN
    }

    /** The route that messages name for a read. */
    public String route() {
        return firstTarget.split("\\?", -1)[0];
    }

    Optional<Probe> probe(String name) {
        return probes.stream().filter(probe -> probe.name().equals(name)).findFirst();
    }
}
