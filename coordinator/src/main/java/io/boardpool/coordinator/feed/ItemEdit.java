package io.boardpool.coordinator.feed;

import io.boardpool.common.ChangeType;

/**
 * One difference between a read and the stored items.
 *
 * @param announced false if the item is stored or removed without an event
 * @param shown false if only the leader cares, as for a counter, so that no worker has to list the items again
 */
public record ItemEdit(ChangeType type, StoredItem stored, boolean announced, boolean shown) {
    public ItemEdit(ChangeType type, StoredItem stored, boolean announced) {
        this(type, stored, announced, true);
    }

    public ItemEdit unannounced() {
        return new ItemEdit(type, stored, false);
    }
}
