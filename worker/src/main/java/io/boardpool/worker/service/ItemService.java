package io.boardpool.worker.service;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import io.boardpool.coordinator.feed.ItemReplica;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The pool's copy of the board. Reading it costs no request. */
public record ItemService(ItemReplica replica, ReadQueue reads) {
    private static final List<ItemKind> KINDS = List.of(ItemKind.values());

    /**
     * What comes with a page of items.
     *
     * @param cursor from where to follow the changes; the same on every page of one listing
     * @param nextPage null on the last page
     */
    public record Listing(String cursor, @Nullable String nextPage) {}

    /** A page starts after a sort key and not at an offset, so that no item is skipped when the board changes meanwhile. */
    private record SortKey(int rank, String createdAt, String parent, String id) {
        /** How many of a collection's entries come after this key. */
        int countAfter(ItemKind kind, List<Entry> newestFirst) {
            if (KINDS.indexOf(kind) != rank) {
                return KINDS.indexOf(kind) > rank ? newestFirst.size() : 0;
            }
            Entry probe = new Entry(new Item(kind, id, parent, "", "", ""), createdAt, "");
            int found = Collections.binarySearch(newestFirst, probe, Entry.NEWEST_FIRST);
            return found >= 0 ? found : -found - 1;
        }
    }

    public BoardSnapshot snapshot() {
        return replica.current()
                .orElseThrow(
                        () -> ApiException.unavailable("The pool has not loaded the board yet. Its status says why."));
    }

    /** Builds an answer from the present snapshot, once the {@link ReadQueue} admits the caller. */
    public <T> T read(Function<BoardSnapshot, T> answer) {
        BoardSnapshot snapshot = snapshot();
        return reads.inTurn(() -> answer.apply(snapshot));
    }

    /** Introductions, threads, then replies, each oldest first. {@code page} is empty for the first. */
    public Listing list(Filter filter, String page, PageSink<Item> sink) {
        JsonNode from = page.isEmpty() ? Json.object() : parsePage(page);
        SortKey after = new SortKey(
                from.path("rank").asInt(-1),
                Json.text(from, "created_at"),
                Json.text(from, "parent"),
                Json.text(from, "id"));
        return read(snapshot -> {
            String cursor = page.isEmpty() ? Cursor.of(snapshot.position()) : Json.text(from, "cursor");
            Entry last = fill(snapshot, after, filter, sink);
            return new Listing(cursor, last == null ? null : pageAfter(last, cursor));
        });
    }

    /** Returns the last entry that fitted, or null if all did. */
    private static @Nullable Entry fill(BoardSnapshot snapshot, SortKey after, Filter filter, PageSink<Item> sink) {
        Entry last = null;
        for (ItemKind kind : KINDS) {
            List<Entry> entries = filter.allows(kind) ? snapshot.newestFirst(kind) : List.of();
            for (int i = after.countAfter(kind, entries) - 1; i >= 0; i--) {
                Entry entry = entries.get(i);
                if (filter.accepts(entry.item())) {
                    if (!sink.offer(entry.item())) {
                        return last;
                    }
                    last = entry;
                }
            }
        }
        return null;
    }

    private static String pageAfter(Entry last, String cursor) {
        Item item = last.item();
        ObjectNode key = Json.MAPPER.valueToTree(
                new SortKey(KINDS.indexOf(item.kind()), last.createdAt(), item.parent(), item.id()));
        return Cursor.encode(Json.write(key.put("cursor", cursor)));
    }

    private static JsonNode parsePage(String page) {
        return Json.readObject(Cursor.decode(page))
                .filter(json -> json.has("cursor"))
                .orElseThrow(() ->
                        new ApiException(400, "page is not one that the pool gave you. Use next_page, unchanged."));
    }
}
