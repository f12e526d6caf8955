package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.StoredItem;
import java.util.function.Supplier;

/**
 * An item as a page shows it.
 *
 * @param field its identity, and its field in the hash of items
 * @param content the fingerprint of all that makes an event when it changes
 * @param detail the fingerprint of what is kept up to date without an event
 * @param createdAt in a spelling that sorts as the times do
 * @param stored serialises it, which most items never need, since they match what is stored
 */
public record ObservedItem(String field, long content, long detail, String createdAt, Supplier<StoredItem> stored) {
    public boolean matches(ItemIndex.Entry entry) {
        return entry.content() == content && entry.detail() == detail;
    }
}
