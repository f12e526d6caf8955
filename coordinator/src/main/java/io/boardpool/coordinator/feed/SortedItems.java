package io.boardpool.coordinator.feed;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.Position;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A replica's items, kept in order as they change. A change costs a few comparisons. A snapshot copies the references
 * of the collections that changed, and shares the rest with the one before.
 */
final class SortedItems {
    /** The introductions, the threads, or the replies of one thread. */
    private record Siblings(ItemKind kind, String parent) {}

    private record Listed(String field, Entry entry, int position) {}

    /** By id, in the board's order. */
    private final Map<Siblings, Map<String, Entry>> bySiblings = new HashMap<>();

    private final Map<ItemKind, Set<Entry>> sorted = new EnumMap<>(ItemKind.class);

    /** The lists of the last snapshot, for the collections that have not changed since. */
    private final Map<ItemKind, List<Entry>> lists = new EnumMap<>(ItemKind.class);

    private final Set<String> threadsWithChangedReplies = new HashSet<>();
    private Map<String, List<Entry>> replyLists = Map.of();

    /**
     * The items as Redis has them now. They share each unchanged entry with these, so that a caller who still reads an
     * older snapshot does not keep a second copy of the board's text alive.
     */
    SortedItems listAgain(Feed feed) {
        // By field, since a scan can show an item twice.
        Map<String, Listed> byField = new HashMap<>();
        feed.forEachItem(stored ->
                byField.put(stored.field(), new Listed(stored.field(), entryOf(stored.item()), stored.position())));
        SortedItems fresh = new SortedItems();
        byField.values().stream()
                .sorted(Comparator.comparing(Listed::position)
                        .thenComparing(Listed::entry, Entry.NEWEST_FIRST.reversed()))
                .forEach(listed -> {
                    Item item = listed.entry().item();
                    // A board may give two replies one id, and both are kept.
                    fresh.replace(fresh.find(item) == null ? item.id() : listed.field(), item, listed.entry());
                });
        return fresh;
    }

    void apply(Change change) {
        Item item = change.item();
        if (item != null) {
            replace(item.id(), item, change.type() == ChangeType.REMOVED ? null : entryOf(item));
        }
    }

    BoardSnapshot snapshot(Position position, String version) {
        if (!threadsWithChangedReplies.isEmpty()) {
            Map<String, List<Entry>> changed = new HashMap<>(replyLists);
            for (String thread : threadsWithChangedReplies) {
                Map<String, Entry> replies = bySiblings.get(new Siblings(ItemKind.REPLY, thread));
                changed.compute(thread, (id, old) -> replies == null ? null : List.copyOf(replies.values()));
            }
            threadsWithChangedReplies.clear();
            replyLists = Collections.unmodifiableMap(changed);
        }
        return new BoardSnapshot(
                position,
                version,
                list(ItemKind.INTRODUCTION),
                list(ItemKind.THREAD),
                replyLists,
                list(ItemKind.REPLY));
    }

    private List<Entry> list(ItemKind kind) {
        return lists.computeIfAbsent(kind, any -> List.copyOf(sorted.getOrDefault(kind, Set.of())));
    }

    private Entry entryOf(Item item) {
        Entry known = find(item);
        return known != null && known.item().equals(item) ? known : Entry.of(item);
    }

    private @Nullable Entry find(Item item) {
        return bySiblings
                .getOrDefault(new Siblings(item.kind(), item.parent()), Map.of())
                .get(item.id());
    }

    /** Removes the entry under that key if {@code entry} is null. */
    private void replace(String key, Item item, @Nullable Entry entry) {
        Siblings where = new Siblings(item.kind(), item.parent());
        Map<String, Entry> siblings = bySiblings.computeIfAbsent(where, any -> new LinkedHashMap<>());
        Set<Entry> ofKind = sorted.computeIfAbsent(item.kind(), any -> new TreeSet<>(Entry.NEWEST_FIRST));
        Optional.ofNullable(siblings.get(key)).ifPresent(ofKind::remove);
        if (siblings.compute(key, (id, old) -> entry) != null) {
            ofKind.add(entry);
        } else if (siblings.isEmpty()) {
            bySiblings.remove(where);
        }
        lists.remove(item.kind());
        if (item.kind() == ItemKind.REPLY) {
            threadsWithChangedReplies.add(item.parent());
        }
    }
}
