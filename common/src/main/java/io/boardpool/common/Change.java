package io.boardpool.common;

import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * One event of the change stream.
 *
 * @param item the item as it is now, or as it last was if removed; null for a baseline
 * @param own whether the item's author posts through this pool
 */
public record Change(
        Position position, ChangeType type, @Nullable Item item, boolean own) {

    /** The documented JSON form: the stream's fields, with numbers as numbers and {@code data} as an object. */
    public ObjectNode toJson() {
        ObjectNode json = Json.object().put("seq", position.seq()).put("type", type.word());
        if (item != null) {
            json.setAll(item.toJson());
            json.put("own", own);
        }
        return json.put("epoch", position.epoch());
    }
}
