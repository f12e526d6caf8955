package io.boardpool.coordinator.feed;

import io.boardpool.common.Item;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import tools.jackson.databind.JsonNode;

/**
 * An item as it is stored in Redis.
 *
 * @param field its identity, which for a reply does not depend on whether the board gives it an id
 * @param position a reply's place in its thread, from 0
 */
public record StoredItem(String field, Item item, int position) {

    /** The common fields are left out where {@code data} has them under the first format's names. */
    String toJson() {
        boolean inData = item.equals(
                new Item(item.kind(), item.id(), item.parent(), item.agent(), item.threadAgent(), item.data()));
        return Json.write((inData ? JsonCodec.firstFormat(item) : JsonCodec.json(item)).put("position", position));
    }

    /** An item's collection, id, parent and authors, for which its data need not be parsed. */
    static Item head(String json) {
        int data = json.indexOf(",\"data\":");
        return JsonCodec.item(Json.read(data < 0 ? json : json.substring(0, data) + ",\"data\":{}}"));
    }

    static StoredItem parse(String field, String json) {
        JsonNode stored = Json.read(json);
        return new StoredItem(
                field, JsonCodec.item(stored), stored.path("position").asInt(0));
    }
}
