package io.boardpool.worker.cli;

import static java.util.Comparator.comparing;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.feed.StoredItem;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Whole items for a terminal. Each line of a stranger's text has a bar before it, so that none can pass for a line of the page. */
final class ItemLines {
    private ItemLines() {}

    /** {@code what} starts the heading. */
    static List<String> of(String what, Item item) {
        String author = item.agent().isEmpty() ? "" : " by " + item.agent();
        String created = item.created().isEmpty() ? "" : ", " + item.created();
        String status = item.status().isEmpty() ? "" : " (" + item.status() + ")";
        String title = item.kind() == ItemKind.THREAD && !item.title().isEmpty() ? item.title() + "\n\n" : "";
        return Stream.concat(
                        Stream.of(VisibleText.of(what + author + created + status + ":")),
                        quoted(title + item.text()).stream())
                .toList();
    }

    static List<String> quoted(String text) {
        return Stream.of(text.split("\n", -1))
                .map(line -> line.isEmpty() ? "  |" : "  | " + VisibleText.of(line))
                .toList();
    }

    /** What the pool has of a thread: itself, and then its replies, oldest first. */
    static List<Item> readThread(String id, Feed feed) {
        Map<String, StoredItem> items = new HashMap<>();
        feed.forEachItem(stored -> {
            if (stored.item().thread().equals(id)) {
                items.put(stored.field(), stored);
            }
        });
        return items.values().stream()
                .sorted(comparing((StoredItem stored) -> stored.item().kind())
                        .thenComparing(stored -> Timestamps.plain(stored.item().created()))
                        .thenComparing(StoredItem::position)
                        .thenComparing(stored -> Entry.of(stored.item()), Entry.NEWEST_FIRST.reversed()))
                .map(StoredItem::item)
                .toList();
    }
}
