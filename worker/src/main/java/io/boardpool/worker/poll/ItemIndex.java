package io.boardpool.worker.poll;

import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.ItemEdit;
import io.boardpool.coordinator.feed.StoredItem;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The fingerprints of the stored items: the leader's own copy, good for one revision of the feed. */
final class ItemIndex {
    /**
     * One stored item.
     *
     * @param thread the one that the item is or belongs to
     * @param status the fingerprint of a thread's status
     * @param fieldFits whether a reply's field is made of its time and author, which it is not if it came without one
     */
    record Entry(
            ItemKind kind,
            String thread,
            long content,
            long detail,
            IdentityHashes traits,
            int status,
            boolean fieldFits) {}

    /** The threads and the introductions. */
    private final Map<String, Entry> entries = new HashMap<>();

    private final Map<String, Map<String, Entry>> repliesByThread = new HashMap<>();

    /** Bytes that are known to say just what is stored for a thread and its replies. */
    private final Map<Long, String> threadByBytes = new HashMap<>();

    private final Map<String, Long> bytesByThread = new HashMap<>();

    void put(StoredItem stored) {
        Item item = stored.item();
        JsonNode data = Json.read(item.data());
        Entry entry = new Entry(
                item.kind(),
                item.thread(),
                ObservedItem.content(item.kind(), data),
                ObservedItem.detail(data, stored.position()),
                IdentityHashes.of(data),
                IdentityHashes.of(Json.text(data, "status")),
                ReplyMatcher.fits(stored.field(), data));
        if (item.kind() == ItemKind.REPLY) {
            repliesByThread
                    .computeIfAbsent(item.thread(), any -> new HashMap<>(4))
                    .put(stored.field(), entry);
        } else {
            entries.put(stored.field(), entry);
        }
    }

    void apply(ItemEdit edit) {
        Item item = edit.stored().item();
        threadByBytes.remove(bytesByThread.remove(item.thread()));
        if (edit.type() != ChangeType.REMOVED) {
            put(edit.stored());
        } else if (item.kind() == ItemKind.REPLY) {
            repliesByThread.computeIfPresent(item.thread(), (thread, replies) -> {
                replies.remove(edit.stored().field());
                return replies.isEmpty() ? null : replies;
            });
        } else {
            entries.remove(edit.stored().field());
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

    /** A thread or an introduction. */
    @Nullable
    Entry get(String field) {
        return entries.get(field);
    }

    /** By field. */
    Map<String, Entry> repliesOf(String thread) {
        return repliesByThread.getOrDefault(thread, Map.of());
    }

    void forEach(BiConsumer<String, Entry> each) {
        entries.forEach(each);
        repliesByThread.values().forEach(replies -> replies.forEach(each));
    }

    Stream<Entry> all(ItemKind kind) {
        return kind == ItemKind.REPLY
                ? repliesByThread.values().stream().flatMap(replies -> replies.values().stream())
                : entries.values().stream().filter(entry -> entry.kind() == kind);
    }
}
