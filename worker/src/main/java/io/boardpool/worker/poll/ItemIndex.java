package io.boardpool.worker.poll;

import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.feed.ItemEdit;
import io.boardpool.coordinator.feed.StoredItem;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fingerprints of the stored items: the leader's own copy, good for one revision of the feed. */
public final class ItemIndex {
    /**
     * One stored item.
     *
     * @param thread the one that the item is or belongs to
     * @param content as {@link ObservedItem#content}, and {@code detail} likewise
     * @param bytes the fingerprint of a record that is certainly this item unchanged, or {@link BoardDiff#NO_BYTES}
     * @param createdAt a thread's, in a spelling that sorts as the times do; or empty
     * @param status the short fingerprint of a thread's status
     * @param fieldFits whether a reply's field is made of its time and author, which it is not if it came without one
     */
    public record Entry(
            ItemKind kind,
            String thread,
            long content,
            long detail,
            long bytes,
            IdentityHashes identity,
            String createdAt,
            int status,
            boolean fieldFits) {}

    private final Function<StoredItem, Entry> entryOf;

    /** The threads and the introductions. */
    private final Map<String, Entry> entries = new HashMap<>();

    private final Map<String, Map<String, Entry>> repliesByThread = new HashMap<>();

    /** The fingerprints of bytes that are known to match what is stored for a thread and its replies. */
    private final Map<Long, String> threadByBytes = new HashMap<>();

    private final Map<String, Long> bytesByThread = new HashMap<>();

    /** The times of all threads, oldest first. Null until {@link #placeOf} needs them. */
    private @Nullable List<String> threadTimes;

    /** By section and target, the pages whose items are known to be stored as they were on them. */
    private final Map<String, Map<String, KnownPage>> pagesBySection = new HashMap<>();

    public ItemIndex(Function<StoredItem, Entry> entryOf) {
        this.entryOf = entryOf;
    }

    /** The field of a thread or an introduction in the hash of items. */
    public static String field(ItemKind kind, String id) {
        return kind.collection() + "/" + id;
    }

    void put(StoredItem stored) {
        Item item = stored.item();
        Entry entry = entryOf.apply(stored);
        if (item.kind() == ItemKind.REPLY) {
            repliesByThread
                    .computeIfAbsent(item.thread(), any -> new HashMap<>(4))
                    .put(stored.field(), entry);
        } else {
            replaceTime(entries.put(stored.field(), entry), entry);
        }
    }

    public void apply(ItemEdit edit) {
        Item item = edit.stored().item();
        threadByBytes.remove(bytesByThread.remove(item.thread()));
        pagesBySection.remove(item.section());
        if (edit.type() != ChangeType.REMOVED) {
            put(edit.stored());
        } else if (item.kind() == ItemKind.REPLY) {
            repliesByThread.computeIfPresent(item.thread(), (thread, replies) -> {
                replies.remove(edit.stored().field());
                return replies.isEmpty() ? null : replies;
            });
        } else {
            replaceTime(entries.remove(edit.stored().field()), null);
        }
    }

    /** Where a thread stands among all, newest first: from {@code first} to {@code last}, if others have the same time. */
    public record Place(int first, int last) {}

    public Optional<Place> placeOf(String thread) {
        if (threadTimes == null) {
            threadTimes = all(ItemKind.THREAD)
                    .map(Entry::createdAt)
                    .sorted()
                    .collect(Collectors.toCollection(ArrayList::new));
        }
        List<String> times = threadTimes;
        return Optional.ofNullable(get(ItemKind.THREAD, thread))
                .map(entry -> new Place(
                        times.size() - countBelow(times, entry.createdAt() + "\0"),
                        times.size() - countBelow(times, entry.createdAt()) - 1));
    }

    private void replaceTime(@Nullable Entry old, @Nullable Entry next) {
        boolean same = old != null && next != null && old.createdAt().equals(next.createdAt());
        if (threadTimes != null && !same) {
            if (old != null && old.kind() == ItemKind.THREAD) {
                threadTimes.remove(countBelow(threadTimes, old.createdAt()));
            }
            if (next != null && next.kind() == ItemKind.THREAD) {
                threadTimes.add(countBelow(threadTimes, next.createdAt()), next.createdAt());
            }
        }
    }

    private static int countBelow(List<String> sorted, String time) {
        return -Collections.binarySearch(sorted, time, (listed, wanted) -> listed.compareTo(wanted) < 0 ? -1 : 1) - 1;
    }

    public Map<String, KnownPage> pagesOf(String section) {
        return pagesBySection.getOrDefault(section, Map.of());
    }

    /** Holds until an edit touches the section. */
    void rememberPages(String section, Map<String, KnownPage> pages) {
        pagesBySection.put(section, pages);
    }

    /** Holds until an edit touches the thread. */
    public void rememberBytes(String thread, long bytes) {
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

    /** Passes on each item but these threads and their replies. */
    void forEachOutside(Set<String> threads, BiConsumer<String, Entry> each) {
        entries.forEach((field, entry) -> {
            if (!threads.contains(entry.thread())) {
                each.accept(field, entry);
            }
        });
        repliesByThread.forEach((thread, replies) -> {
            if (!threads.contains(thread)) {
                replies.forEach(each);
            }
        });
    }

    public Stream<Entry> all(ItemKind kind) {
        return kind == ItemKind.REPLY
                ? repliesByThread.values().stream().flatMap(replies -> replies.values().stream())
                : entries.values().stream().filter(entry -> entry.kind() == kind);
    }
}
