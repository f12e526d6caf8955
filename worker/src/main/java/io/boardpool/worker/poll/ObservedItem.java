package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.StoredItem;

/** An item as a page shows it. Most match what is stored, so nothing is serialised until {@link #toStored}. */
public interface ObservedItem {

    /** The item's identity, and its field in the hash of items. */
    String field();

    /** The fingerprint of all that makes an event when it changes. */
    long content();

    /** The fingerprint of what is kept up to date without an event. */
    long detail();

    /** In a spelling that sorts as the times do. */
    String createdAt();

    StoredItem toStored();

    /** False if nobody but the leader needs its {@link #detail}. */
    default boolean showsDetail() {
        return true;
    }

    /** Whether, if it is not stored, the pool may have had it and forgotten it. It is then changed, and not added. */
    default boolean mayBeForgotten() {
        return false;
    }

    default boolean matches(ItemIndex.Entry stored) {
        return stored.content() == content() && stored.detail() == detail();
    }
}
