package io.boardpool.worker.listing;

/**
 * How far a pass has come in a list whose newest records are first.
 *
 * @param count the records so far, skipped ones too
 * @param lastMs when the last of them was created
 * @param ordered whether none was created after the one before it, as a pinned or a bumped one is
 * @param sawStored whether any was stored already
 * @param lastWasNew whether the last usable one is news, so that more may follow it
 */
record NewestWindow(long count, long lastMs, boolean ordered, boolean sawStored, boolean lastWasNew) {
    static final NewestWindow START = new NewestWindow(0, Long.MAX_VALUE, true, false, true);

    /** After a long silence, so many windows of new records are still published. */
    private static final int MOST_WINDOWS = 10;

    NewestWindow afterUnusable() {
        return new NewestWindow(count + 1, lastMs, ordered, sawStored, lastWasNew);
    }

    NewestWindow after(long createdMs, boolean stored, boolean isNew) {
        boolean inOrder = ordered && createdMs != ListedRecord.NO_TIME && createdMs <= lastMs;
        return new NewestWindow(count + 1, createdMs, inOrder, sawStored || stored, isNew);
    }

    /** Whether no further record belongs to the pass. {@code loaded} is false during a first scan. */
    boolean isFull(int size, boolean loaded) {
        return count >= size && (!loaded || !lastWasNew || count >= (long) MOST_WINDOWS * size);
    }

    /** Whether a record that is not stored may have been in the window once. {@code floorMs} is its end at the last scan. */
    boolean isOld(long createdMs, long floorMs) {
        return createdMs < floorMs || (createdMs == floorMs && sawStored);
    }

    /** Whether a stored record that the pass did not meet may only have been pushed out. */
    boolean mayHaveLeft(int size, long createdMs) {
        return count >= size && (!ordered || createdMs <= lastMs);
    }
}
