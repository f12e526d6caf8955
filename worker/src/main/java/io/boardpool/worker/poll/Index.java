package io.boardpool.worker.poll;

import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.Edit;
import io.boardpool.coordinator.feed.StoredItem;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The fingerprints of the stored items: the leader's own copy, good for one revision of the feed. */
final class Index {
    /** {@code thread} is the one that the item is or belongs to. */
    record Entry(ItemKind kind, String thread, long content, long detail) {}

    private final Map<String, Entry> entries = new HashMap<>();

    /** Bytes that are known to say just what is stored for a thread and its replies. */
    private final Map<Long, String> threadByBytes = new HashMap<>();

    private final Map<String, Long> bytesByThread = new HashMap<>();

    void put(StoredItem stored) {
        Item item = stored.item();
        JsonNode data = Json.read(item.data());
        long content = Sighting.content(item.kind(), data);
        entries.put(
                stored.field(),
                new Entry(item.kind(), item.thread(), content, Sighting.detail(data, stored.position())));
    }

    void apply(Edit edit) {
        threadByBytes.remove(bytesByThread.remove(edit.stored().item().thread()));
        if (edit.type() == ChangeType.REMOVED) {
            entries.remove(edit.stored().field());
        } else {
            put(edit.stored());
        }
    }

    /** Holds until an edit touches the thread. */
    void vouchFor(String thread, long bytes) {
        threadByBytes.remove(bytesByThread.put(thread, bytes));
        threadByBytes.put(bytes, thread);
    }

    @Nullable
    String threadOf(long bytes) {
        return threadByBytes.get(bytes);
    }

    @Nullable
    Entry get(String field) {
        return entries.get(field);
    }

    void forEach(BiConsumer<String, Entry> each) {
        entries.forEach(each);
    }
}
