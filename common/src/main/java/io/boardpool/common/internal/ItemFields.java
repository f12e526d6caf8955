package io.boardpool.common.internal;

import tools.jackson.databind.JsonNode;

/**
 * The common fields of an item in format 1, which stores them only inside the item's {@code data}, under these
 * names. A field that an item lacks is empty.
 *
 * @param createdAt as the board wrote it
 */
public record ItemFields(String title, String text, String status, String createdAt) {
    public static ItemFields in(String data) {
        return of(Json.readObject(data).orElseGet(Json::object));
    }

    public static ItemFields of(JsonNode data) {
        return new ItemFields(
                Json.text(data, "title"),
                Json.text(data, "body"),
                Json.text(data, "status"),
                Json.text(data, "created_at"));
    }
}
