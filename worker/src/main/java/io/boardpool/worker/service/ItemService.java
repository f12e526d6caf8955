package io.boardpool.worker.service;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import io.boardpool.coordinator.feed.ItemReplica;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The pool's copy of the board. Reading it costs no request. */
public record ItemService(ItemReplica replica, ReadQueue reads) {
    private static final List<ItemKind> KINDS = List.of(ItemKind.values());
    private static final Comparator<SortKey> ORDER = Comparator.comparing(SortKey::rank)
            .thenComparing(SortKey::createdAt)
            .thenComparing(SortKey::parent)
            .thenComparing(SortKey::id);

    /**
     * What comes with a page of items.
     *
     * @param cursor from where to follow the changes; the same on every page of one listing
     * @param nextPage null on the last page
     */
    public record Listing(String cursor, @Nullable String nextPage) {}

    /** A page starts after a sort key and not at an offset, so that no item is skipped when the board changes meanwhile. */
    private record SortKey(int rank, String createdAt, String parent, String id) {
        static SortKey of(Entry entry) {
            Item item = entry.item();
            return new SortKey(KINDS.indexOf(item.kind()), entry.createdAt(), item.parent(), item.id());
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
            for (int i = countAfter(after, entries) - 1; i >= 0; i--) {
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

    private static int countAfter(SortKey key, List<Entry> newestFirst) {
        int low = 0;
        int high = newestFirst.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (ORDER.compare(SortKey.of(newestFirst.get(middle)), key) > 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private static String pageAfter(Entry last, String cursor) {
        ObjectNode key = Json.MAPPER.valueToTree(SortKey.of(last));
        return Cursor.encode(Json.write(key.put("cursor", cursor)));
    }

    private static JsonNode parsePage(String page) {
        return Json.readObject(Cursor.decode(page))
                .filter(json -> json.has("cursor"))
                .orElseThrow(() ->
                        new ApiException(400, "page is not one that the pool gave you. Use next_page, unchanged."));
    }
}
