package io.boardpool.coordinator.feed;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.Position;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A replica's items, kept in order as they change. A change costs a few comparisons. A snapshot copies the references
 * of the collections that changed, and shares the rest with the one before.
 */
final class SortedItems {
    private static final Comparator<Entry> NEWEST_FIRST = Comparator.comparing(Entry::createdAt)
            .thenComparing(entry -> entry.item().parent())
            .thenComparing(entry -> entry.item().id())
            .reversed();

    private record ListedReply(String field, Entry entry, int position) {}

    private final Map<String, Entry> introductions = new HashMap<>();
    private final Map<String, Entry> threads = new HashMap<>();

    /** By thread and then by id, each thread's in the board's order. */
    private final Map<String, Map<String, Entry>> replies = new HashMap<>();

    private final SortedEntries sortedIntroductions = new SortedEntries();
    private final SortedEntries sortedThreads = new SortedEntries();
    private final SortedEntries sortedReplies = new SortedEntries();
    private final Set<String> threadsWithChangedReplies = new HashSet<>();
    private Map<String, List<Entry>> replyLists = Map.of();

    /**
     * The items as Redis has them now. They share each unchanged entry with these, so that a caller who still reads an
     * older snapshot does not keep a second copy of the board's text alive.
     */
    SortedItems listAgain(Feed feed) {
        SortedItems fresh = new SortedItems();
        // By field, since a scan can show an item twice.
        Map<String, ListedReply> listed = new HashMap<>();
        feed.forEachItem("", stored -> {
            Entry entry = entryOf(stored.item());
            if (stored.item().kind() == ItemKind.REPLY) {
                listed.put(stored.field(), new ListedReply(stored.field(), entry, stored.position()));
            } else {
                fresh.put(entry.item().id(), entry);
            }
        });
        listed.values().stream()
                .sorted(Comparator.comparing(ListedReply::position))
                .forEach(reply -> {
                    Item item = reply.entry().item();
                    // A board may give two replies one id, and both are kept.
                    fresh.put(fresh.find(item) == null ? item.id() : reply.field(), reply.entry());
                });
        return fresh;
    }

    void apply(Change change) {
        Item item = change.item();
        if (item == null) {
            return;
        }
        if (change.type() == ChangeType.REMOVED) {
            sortedOf(item).replace(siblingsToEdit(item).remove(item.id()), null);
        } else {
            put(item.id(), entryOf(item));
        }
    }

    BoardSnapshot snapshot(Position position, String version) {
        if (!threadsWithChangedReplies.isEmpty()) {
            Map<String, List<Entry>> lists = new HashMap<>(replyLists);
            for (String thread : threadsWithChangedReplies) {
                Map<String, Entry> inThread = replies.getOrDefault(thread, Map.of());
                if (inThread.isEmpty()) {
                    replies.remove(thread);
                    lists.remove(thread);
                } else {
                    lists.put(thread, List.copyOf(inThread.values()));
                }
            }
            threadsWithChangedReplies.clear();
            replyLists = Collections.unmodifiableMap(lists);
        }
        return new BoardSnapshot(
                position, version, sortedIntroductions.list(), sortedThreads.list(), replyLists, sortedReplies.list());
    }

    private Entry entryOf(Item item) {
        Entry known = find(item);
        return known != null && known.item().equals(item) ? known : Entry.of(item);
    }

    private @Nullable Entry find(Item item) {
        return switch (item.kind()) {
            case INTRODUCTION -> introductions.get(item.id());
            case THREAD -> threads.get(item.id());
            case REPLY -> replies.getOrDefault(item.parent(), Map.of()).get(item.id());
        };
    }

    private void put(String key, Entry entry) {
        sortedOf(entry.item()).replace(siblingsToEdit(entry.item()).put(key, entry), entry);
    }

    private Map<String, Entry> siblingsToEdit(Item item) {
        return switch (item.kind()) {
            case INTRODUCTION -> introductions;
            case THREAD -> threads;
            case REPLY -> {
                threadsWithChangedReplies.add(item.parent());
                yield replies.computeIfAbsent(item.parent(), thread -> new LinkedHashMap<>());
            }
        };
    }

    private SortedEntries sortedOf(Item item) {
        return switch (item.kind()) {
            case INTRODUCTION -> sortedIntroductions;
            case THREAD -> sortedThreads;
            case REPLY -> sortedReplies;
        };
    }

    /** One collection, newest first. */
    private static final class SortedEntries {
        private final Set<Entry> entries = new TreeSet<>(NEWEST_FIRST);
        private @Nullable List<Entry> list;

        void replace(@Nullable Entry old, @Nullable Entry fresh) {
            if (old != null) {
                entries.remove(old);
            }
            if (fresh != null) {
                entries.add(fresh);
            }
            list = null;
        }

        List<Entry> list() {
            if (list == null) {
                list = List.copyOf(entries);
            }
            return list;
        }
    }
}
