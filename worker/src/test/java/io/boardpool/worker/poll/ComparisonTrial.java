package io.boardpool.worker.poll;

/** Lets the benchmark run a comparison without the requests around it. */
public final class ComparisonTrial {
    private final Index index = new Index();

    public ComparisonTrial(byte[] known) throws PollFailure {
        Comparison first = new Comparison(index);
        Page.read(known, 0, first);
        first.takeEdits().forEach(index::apply);
    }

    /** The number of differences. */
    public int compare(byte[] board) throws PollFailure {
        Comparison comparison = new Comparison(index);
        Page.read(board, 0, comparison);
        return comparison.takeEdits().size() + comparison.removed(true, 0).size();
    }
}
