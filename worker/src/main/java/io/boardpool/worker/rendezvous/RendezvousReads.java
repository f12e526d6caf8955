package io.boardpool.worker.rendezvous;

import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.feed.StoredItem;
import io.boardpool.worker.poll.BoardDiff;
import io.boardpool.worker.poll.ItemIndex;
import io.boardpool.worker.poll.Pager;
import io.boardpool.worker.poll.PollFailure;
import io.boardpool.worker.poll.Probe;
import io.boardpool.worker.poll.PublishedLimits;
import io.boardpool.worker.poll.ReadChecks;
import io.boardpool.worker.poll.ReadProfile;
import java.util.List;

/** How the Agent Rendezvous Board is read. */
public final class RendezvousReads implements ReadProfile {
    private static final List<Probe> PROBES = List.of(new EventsProbe(), CounterProbe.METRICS, CounterProbe.HEALTH);

    @Override
    public String firstTarget() {
        return ListingPager.target(0);
    }

    @Override
    public Pager pager(BoardDiff diff, PollState state, boolean conditional) {
        return new ListingPager(diff, state, conditional);
    }

    @Override
    public ItemIndex.Entry indexEntry(StoredItem stored) {
        return ListedItem.indexEntry(stored);
    }

    @Override
    public List<Probe> probes() {
        return PROBES;
    }

    @Override
    public ExpectedChange findExpected(PollState state, ItemIndex items, String updatedAt) {
        return new ProbeExpectations(state).find(items, updatedAt);
    }

    @Override
    public PollUpdate clearExpected(PollState state, ItemIndex items) {
        return new ProbeExpectations(state).clear(items);
    }

    @Override
    public String limitsRoute() {
        return InstructionsParser.ROUTE;
    }

    @Override
    public PublishedLimits parseLimits(String text) {
        return InstructionsParser.parse(text);
    }

    @Override
    public ReadChecks checks() {
        return new RendezvousChecks();
    }

    /** Reports the items of one body of {@code /board.json} to a diff, without a scan around it. */
    public static void compare(byte[] body, BoardDiff diff) throws PollFailure {
        ListingPage.read(body, 0, new ListingItems(diff));
    }
}
