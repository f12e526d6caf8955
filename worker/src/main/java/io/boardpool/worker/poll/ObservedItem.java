package io.boardpool.worker.poll;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.feed.StoredItem;
import tools.jackson.databind.JsonNode;

/**
 * An item as a read shows it. Most sightings match what is stored, so nothing is serialised until asked for.
 *
 * @param field the item's identity, and its field in the hash of items
 * @param thread the data of a reply's thread; for other items, their own
 */
record ObservedItem(ItemKind kind, String field, JsonNode node, JsonNode thread, int position) {

    /** What an event is about. A reply that gains or loses its id is still the same reply. */
    static long content(ItemKind kind, JsonNode node) {
        return Fingerprint.of(node, kind == ItemKind.REPLY ? "reply_id" : "");
    }

    /** What is kept up to date without an event. */
    static long detail(JsonNode node, int position) {
        return Fingerprint.text(position, Json.text(node, "reply_id"));
    }

    ObservedItem with(JsonNode mended) {
        return new ObservedItem(kind, field, mended, kind == ItemKind.REPLY ? thread : mended, position);
    }

    String createdAt() {
        return Timestamps.plain(BoardRecord.id(node, "created_at"));
    }

    /** The id that the item has on the stream. */
    String id() {
        return switch (kind) {
            case INTRODUCTION -> BoardRecord.id(node, "agent_id");
            case THREAD -> threadId();
            case REPLY -> {
                String own = BoardRecord.id(node, "reply_id");
                yield own.isEmpty() ? threadId() + "-" + Digests.of(field).substring(0, 12) : own;
            }
        };
    }

    StoredItem toStored() {
        String threadAgent = kind == ItemKind.INTRODUCTION ? "" : BoardRecord.id(thread, "agent_id");
        String parent = kind == ItemKind.REPLY ? threadId() : "";
        Item item = new Item(kind, id(), parent, BoardRecord.id(node, "agent_id"), threadAgent, Json.write(node));
        return new StoredItem(field, item, position);
    }

    String threadId() {
        return BoardRecord.id(thread, "thread_id");
    }
}
