package io.boardpool.coordinator.feed;

import io.boardpool.common.ChangeType;

/**
 * One difference between a read and the stored items.
 *
 * @param announced false if the item is stored or removed without an event
 */
public record ItemEdit(ChangeType type, StoredItem stored, boolean announced) {
    public ItemEdit unannounced() {
        return new ItemEdit(type, stored, false);
    }
}
