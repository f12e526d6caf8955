package io.boardpool.worker.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import io.boardpool.coordinator.feed.ItemReplica;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The pool's copy of the board. Reading it costs no request. */
public final class ItemService {
    private static final List<ItemKind> KINDS = List.of(ItemKind.values());
    private static final Comparator<Place> ORDER = Comparator.comparing(Place::rank)
            .thenComparing(Place::createdAt)
            .thenComparing(Place::parent)
            .thenComparing(Place::id);

    /**
     * What comes with a page of items.
     *
     * @param cursor from where to follow the changes; the same on every page of one listing
     * @param nextPage null on the last page
     */
    public record Listing(String cursor, @Nullable String nextPage) {}

    /** A page starts after a place and not at an offset, so that changes meanwhile make no item be skipped. */
    private record Place(int rank, String createdAt, String parent, String id) {
        static Place of(Entry entry) {
            return new Place(
                    KINDS.indexOf(entry.item().kind()),
                    entry.createdAt(),
                    entry.item().parent(),
                    entry.item().id());
        }
    }

    private final ItemReplica replica;
    private final ReadQueue reads;

    public ItemService(ItemReplica replica, ReadQueue reads) {
        this.replica = replica;
        this.reads = reads;
    }

    public BoardSnapshot snapshot() {
        return replica.current()
                .orElseThrow(
                        () -> ApiException.unavailable("The pool has not loaded the board yet. Its status says why."));
    }

    /** Builds an answer from the present snapshot, in the caller's turn. */
    public <T> T read(Function<BoardSnapshot, T> answer) {
        BoardSnapshot snapshot = snapshot();
        return reads.inTurn(() -> answer.apply(snapshot));
    }

    /** Introductions, threads, then replies, each oldest first. {@code page} is empty for the first. */
    public Listing list(Filter filter, String page, PageSink<Item> sink) {
        JsonNode from = page.isEmpty() ? Json.object() : parsePage(page);
        Place after = new Place(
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
    private static @Nullable Entry fill(BoardSnapshot snapshot, Place after, Filter filter, PageSink<Item> sink) {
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

    private static int countAfter(Place place, List<Entry> newestFirst) {
        int low = 0;
        int high = newestFirst.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (ORDER.compare(Place.of(newestFirst.get(middle)), place) > 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private static String pageAfter(Entry last, String cursor) {
        ObjectNode page = Json.MAPPER.<ObjectNode>valueToTree(Place.of(last)).put("cursor", cursor);
        return Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(Json.write(page).getBytes(UTF_8));
    }

    private static JsonNode parsePage(String page) {
        return Json.readObject(Cursor.decode(page))
                .filter(json -> json.has("cursor"))
                .orElseThrow(() ->
                        new ApiException(400, "page is not one that the pool gave you. Use next_page, unchanged."));
    }
}
