package io.boardpool.worker.listing;

/**
 * From when a collection with {@code since} is asked for its changes. Times are on the board's clock.
 *
 * @param nextMs where the mark can go once a second read has covered the time before it; or 0
 */
record SinceMark(long ms, long nextMs) {
    /** A change can show in a list a little after the time that it carries. */
    static final long OVERLAP_MS = 10_000;

    /**
     * What one read from the mark found.
     *
     * @param dateMs when its first answer was made
     * @param latestMs the latest change among its records
     * @param changed whether any of them differed from what is stored
     */
    record Found(long dateMs, long latestMs, boolean changed, int pagesWithRecords, int pages) {}

    /** After a first scan, whose first answer was made at that time. */
    static SinceMark from(long dateMs) {
        return new SinceMark(dateMs - OVERLAP_MS, 0);
    }

    /** It stays put while nothing changes, so that the request stays the same and its validator holds. */
    SinceMark after(Found found) {
        long safeMs = found.dateMs() - OVERLAP_MS;
        if (found.pagesWithRecords() > 1) {
            // A record that changes during the read can pull another onto a page that was read already.
            return new SinceMark(Math.max(ms, nextMs), safeMs);
        }
        if (found.changed() && found.latestMs() != ListedRecord.NO_TIME) {
            return new SinceMark(Math.max(ms, Math.min(found.latestMs() - OVERLAP_MS, safeMs)), 0);
        }
        // Records that are long known would otherwise cost a second request in every read.
        boolean wasteful =
                found.pages() > 1 && found.latestMs() != ListedRecord.NO_TIME && found.latestMs() < safeMs - 1000;
        return wasteful ? new SinceMark(Math.max(ms, safeMs), 0) : this;
    }
}
