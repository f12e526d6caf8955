package io.boardpool.worker.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.Replica;
import io.boardpool.coordinator.feed.Snapshot;
import io.boardpool.coordinator.feed.Snapshot.Entry;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The pool's copy of the board. Reading it costs no request. */
public final class Items {
    private static final Comparator<Place> ORDER = Comparator.comparing(Place::rank)
            .thenComparing(Place::createdAt)
            .thenComparing(Place::parent)
            .thenComparing(Place::id);

    /**
     * Some items.
     *
     * @param cursor from where to follow the changes; the same on every page of one listing
     * @param nextPage null on the last page
     */
    public record Listing(
            List<Item> items, String cursor, @Nullable String nextPage) {}

    /** A page starts after a place and not at an offset, so that changes meanwhile make no item be skipped. */
    private record Place(int rank, String createdAt, String parent, String id) {
        static Place of(Entry entry) {
            return new Place(
                    List.of(ItemKind.values()).indexOf(entry.item().kind()),
                    entry.createdAt(),
                    entry.item().parent(),
                    entry.item().id());
        }
    }

    private final Replica replica;

    public Items(Replica replica) {
        this.replica = replica;
    }

    public Snapshot snapshot() {
        return replica.current()
                .orElseThrow(() -> Refusal.unavailable("The pool has not loaded the board yet. Its status says why."));
    }

    /** Introductions, threads, then replies, each oldest first. {@code page} is empty for the first. */
    public Listing list(Filter filter, String page, int limit) {
        Snapshot snapshot = snapshot();
        JsonNode from = page.isEmpty() ? Json.object() : parsePage(page);
        Place after = new Place(
                from.path("rank").asInt(-1),
                Json.text(from, "created_at"),
                Json.text(from, "parent"),
                Json.text(from, "id"));
        List<Entry> found = snapshot.all()
                .filter(entry -> filter.accepts(entry.item()) && ORDER.compare(Place.of(entry), after) > 0)
                .sorted(Comparator.comparing(Place::of, ORDER))
                .limit(limit + 1L)
                .toList();
        String cursor = page.isEmpty() ? Cursor.of(snapshot.position()) : Json.text(from, "cursor");
        return new Listing(
                found.stream().limit(limit).map(Entry::item).toList(),
                cursor,
                found.size() > limit ? pageAfter(found.get(limit - 1), cursor) : null);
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
                .orElseThrow(
                        () -> new Refusal(400, "page is not one that the pool gave you. Use next_page, unchanged."));
    }
}
