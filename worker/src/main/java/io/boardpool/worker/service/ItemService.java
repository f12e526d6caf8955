package io.boardpool.worker.service;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import io.boardpool.coordinator.feed.ItemReplica;
import io.boardpool.worker.search.BoardSearch;
import io.boardpool.worker.search.SearchMemory;
import io.boardpool.worker.service.ItemQuery.Order;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The pool's copy of the board. Reading it costs no request. */
public final class ItemService {
    public static final String NOT_LOADED = "The pool has not loaded the board yet. Its status says why.";

    private static final List<ItemKind> KINDS = List.of(ItemKind.values());

    /**
     * What comes with a page of items.
     *
     * @param cursor from where to follow the changes; the same on every page of one listing
     * @param nextPage null on the last page
     */
    public record Listing(String cursor, @Nullable String nextPage) {}

    private final ItemReplica replica;
    private final ReadQueue reads;
    private final BoardSearch search;

    /** Only the items of {@code searched} are indexed. */
    public ItemService(ItemReplica replica, ReadQueue reads, Set<ItemKind> searched, SearchMemory memory) {
        this.replica = replica;
        this.reads = reads;
        this.search = new BoardSearch(this::snapshot, searched, memory);
    }

    public ItemReplica replica() {
        return replica;
    }

    public BoardSnapshot snapshot() {
        return replica.current().orElseThrow(() -> ApiException.unavailable(NOT_LOADED));
    }

    /** Builds an answer from the present snapshot, once the {@link ReadQueue} admits the caller. */
    public <T> T read(Function<BoardSnapshot, T> answer) {
        BoardSnapshot snapshot = snapshot();
        return reads.inTurn(() -> answer.apply(snapshot));
    }

    /** Up to {@code most} of the wanted items that have any of the words, the best first. */
    BoardSearch.Found search(String words, BiPredicate<BoardSnapshot, Entry> wanted, int most) {
        try {
            return search.find(words, wanted, most);
        } catch (BoardSearch.RefusedException refusal) {
            String detail = String.valueOf(refusal.getMessage());
            throw refusal.isTemporary ? ApiException.unavailable(detail) : new ApiException(507, detail);
        }
    }

    /** The first {@code most} items of a query, with the copy that they are of. */
    public BoardSearch.Found find(ItemQuery query, int most) {
        Matches matches = matches(query, null, most);
        return new BoardSearch.Found(
                matches.board(), matches.entries().limit(most).toList());
    }

    /**
     * Fills one page of up to {@code limit} items. {@code page} is empty for the first. In an order by time, a page starts
     * after an item and not at an offset, so that none is skipped when the board changes meanwhile.
     */
    public Listing list(ItemQuery query, String page, int limit, PageSink<Item> sink) {
        JsonNode from = page.isEmpty() ? Json.object() : parsePage(page, query);
        int offset = from.path("offset").asInt(0);
        Matches matches = matches(query, lastOf(from), offset + limit + 1);
        String cursor = page.isEmpty() ? Cursor.of(matches.board().position()) : Json.text(from, "cursor");
        return reads.inTurn(() -> {
            List<Entry> listed = new ArrayList<>();
            boolean allFitted =
                    matches.entries().skip(offset).allMatch(entry -> sink.offer(entry.item()) && listed.add(entry));
            if (allFitted) {
                return new Listing(cursor, null);
            }
            ObjectNode next = query.order() == Order.BEST
                    ? Json.object().put("offset", offset + listed.size())
                    : keyOf(listed.get(listed.size() - 1));
            return new Listing(cursor, Cursor.encode(Json.write(next.put("cursor", cursor))));
        });
    }

    private record Matches(BoardSnapshot board, Stream<Entry> entries) {}

    /** At least the first {@code needed} of them, if there are so many. */
    private Matches matches(ItemQuery query, @Nullable Entry after, int needed) {
        if (!query.statuses().isEmpty()) {
            query.checkStatuses(snapshot());
        }
        if (query.order() == Order.BEST) {
            BoardSearch.Found found = search(query.words(), query::accepts, needed);
            return new Matches(found.board(), found.entries().stream());
        }
        ItemOrder order = ItemOrder.of(query.order());
        if (query.words().isEmpty()) {
            BoardSnapshot board = snapshot();
            List<List<Entry>> collections =
                    KINDS.stream().filter(query::allows).map(board::newestFirst).toList();
            return new Matches(board, order.after(after, collections).filter(entry -> query.accepts(board, entry)));
        }
        BoardSearch.Found found = search(query.words(), query::accepts, Integer.MAX_VALUE);
        return new Matches(
                found.board(),
                found.entries().stream()
                        .filter(entry -> after == null || order.comparator().compare(entry, after) > 0)
                        .sorted(order.comparator()));
    }

    private static ObjectNode keyOf(Entry last) {
        Item item = last.item();
        return Json.object()
                .put("rank", KINDS.indexOf(item.kind()))
                .put("created_at", last.createdAt())
                .put("parent", item.parent())
                .put("id", item.id());
    }

    private static @Nullable Entry lastOf(JsonNode page) {
        if (!page.has("rank")) {
            return null;
        }
        Item item = new Item(
                KINDS.get(page.path("rank").asInt()), Json.text(page, "id"), Json.text(page, "parent"), "", "", "");
        return new Entry(item, Json.text(page, "created_at"), "");
    }

    private static JsonNode parsePage(String page, ItemQuery query) {
        boolean ranked = query.order() == Order.BEST;
        return Json.readObject(Cursor.decode(page))
                .filter(json -> json.has("cursor") && !json.has(ranked ? "rank" : "offset"))
                .filter(json -> ranked
                        ? Json.text(json, "offset").matches("[0-9]{1,9}")
                        : Json.text(json, "rank").matches("[0-2]"))
                .orElseThrow(() -> new ApiException(
                        400, "page is not one that the pool gave you for this query. Use next_page, unchanged."));
    }
}
