package io.boardpool.worker.poll;

import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.feed.ItemEdit;
import io.boardpool.coordinator.feed.StoredItem;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fingerprints of the stored items: the leader's own copy, good for one revision of the feed. */
public final class ItemIndex {
    /**
     * One stored item.
     *
     * @param thread the one that the item is or belongs to
     * @param content as {@link ObservedItem#content}, and {@code detail} likewise
     * @param status the short fingerprint of a thread's status
     * @param fieldFits whether a reply's field is made of its time and author, which it is not if it came without one
     */
    public record Entry(
            ItemKind kind,
            String thread,
            long content,
            long detail,
            IdentityHashes identity,
            int status,
            boolean fieldFits) {}

    private final ReadProfile profile;

    /** The threads and the introductions. */
    private final Map<String, Entry> entries = new HashMap<>();

    private final Map<String, Map<String, Entry>> repliesByThread = new HashMap<>();

    /** The fingerprints of bytes that are known to match what is stored for a thread and its replies. */
    private final Map<Long, String> threadByBytes = new HashMap<>();

    private final Map<String, Long> bytesByThread = new HashMap<>();

    public ItemIndex(ReadProfile profile) {
        this.profile = profile;
    }

    /** The field of a thread or an introduction in the hash of items. */
    public static String field(ItemKind kind, String id) {
        return kind.collection() + "/" + id;
    }

    void put(StoredItem stored) {
        Item item = stored.item();
        Entry entry = profile.indexEntry().apply(stored);
        if (item.kind() == ItemKind.REPLY) {
            repliesByThread
                    .computeIfAbsent(item.thread(), any -> new HashMap<>(4))
                    .put(stored.field(), entry);
        } else {
            entries.put(stored.field(), entry);
        }
    }

    public void apply(ItemEdit edit) {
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
    void rememberBytes(String thread, long bytes) {
        threadByBytes.remove(bytesByThread.put(thread, bytes));
        threadByBytes.put(bytes, thread);
    }

    public @Nullable String threadOf(long bytes) {
        return threadByBytes.get(bytes);
    }

    /** A thread or an introduction. */
    public @Nullable Entry get(ItemKind kind, String id) {
        return entries.get(field(kind, id));
    }

    /** By field. */
    public Map<String, Entry> repliesOf(String thread) {
        return repliesByThread.getOrDefault(thread, Map.of());
    }

    void forEach(BiConsumer<String, Entry> each) {
        entries.forEach(each);
        repliesByThread.values().forEach(replies -> replies.forEach(each));
    }

    public Stream<Entry> all(ItemKind kind) {
        return kind == ItemKind.REPLY
                ? repliesByThread.values().stream().flatMap(replies -> replies.values().stream())
                : entries.values().stream().filter(entry -> entry.kind() == kind);
    }
}
