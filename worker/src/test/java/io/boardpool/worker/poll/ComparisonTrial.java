package io.boardpool.worker.poll;

import io.boardpool.worker.rendezvous.RendezvousReads;

/** Lets the benchmark run a comparison without the requests around it. */
public final class ComparisonTrial {
    private final ItemIndex index = new ItemIndex(new RendezvousReads());

    public ComparisonTrial(byte[] known) throws PollFailure {
        BoardDiff first = new BoardDiff(index);
        RendezvousReads.compare(known, first);
        first.takeEdits().forEach(index::apply);
    }

    /** The number of differences. */
    public int compare(byte[] board) throws PollFailure {
        BoardDiff comparison = new BoardDiff(index);
        RendezvousReads.compare(board, comparison);
        return comparison.takeEdits().size() + comparison.removed(true, 0).size();
    }
}
