package io.boardpool.worker.rendezvous;

import static java.util.Objects.requireNonNullElse;

/**
 * Where a scan stands in a list that moves under it. Threads are listed newest first. A new thread pushes the others
 * down, so that one comes twice; only a removal pulls them up, and by no more than the total falls.
 *
 * @param covered every thread before this offset was seen, as the list stood at the last page
 * @param total that of the last page; -1 before the first, or if the board gives none
 * @param overlap how far before {@code covered} the next page starts, once the board has shown that it removes threads
 * @param hidden the places that the pages so far counted and did not show
 */
record OffsetWalk(long covered, long total, long overlap, long hidden, boolean ended) {
    static final OffsetWalk START = new OffsetWalk(0, -1, 0, 0, false);

    private static final int LEAST_OVERLAP = 10;

    long nextOffset() {
        return Math.max(0, covered - overlap);
    }

    /** After a page that had so many entries. */
    OffsetWalk after(long offset, int listed, ListingPage page) {
        long newTotal = requireNonNullElse(page.total(), -1L);
        long shift = total < 0 || newTotal < 0 ? 0 : newTotal - total;
        long seen = Math.max(0, covered + shift);
        long newOverlap = shift >= 0
                ? overlap
                : Math.min(Math.max(Math.max(overlap, -2 * shift), LEAST_OVERLAP), ListingPage.SIZE / 2);
        if (offset > seen) {
            return new OffsetWalk(seen, newTotal, newOverlap, hidden, false);
        }
        long end = requireNonNullElse(page.nextOffset(), Math.max(newTotal, offset + listed));
        return new OffsetWalk(
                Math.max(seen, end),
                newTotal,
                newOverlap,
                hidden + Math.max(0, end - offset - listed),
                page.nextOffset() == null);
    }
}
