package io.boardpool.worker.poll;

/** Lets the benchmark run a comparison without the requests around it. */
public final class ComparisonTrial {
    private final ItemIndex index = new ItemIndex();

    public ComparisonTrial(byte[] known) throws PollFailure {
        BoardDiff first = new BoardDiff(index);
        ScanPage.read(known, 0, first);
        first.takeEdits().forEach(index::apply);
    }

    /** The number of differences. */
    public int compare(byte[] board) throws PollFailure {
        BoardDiff comparison = new BoardDiff(index);
        ScanPage.read(board, 0, comparison);
        return comparison.takeEdits().size() + comparison.removed(true, 0).size();
    }
}
