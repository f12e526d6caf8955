package io.boardpool.worker.profile;

import io.boardpool.common.internal.Json;
import java.util.Optional;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/**
 * Where a record has a value.
 *
 * @param lastSegment whether the value is an address, of which only the last segment counts
 */
public record Selector(JsonPointer at, boolean lastSegment) {
    /** Empty if it is missing, null or not a scalar. */
    public String textIn(JsonNode record) {
        String text = Json.text(record.at(at));
        return lastSegment ? text.substring(text.lastIndexOf('/') + 1) : text;
    }

    /** Also empty if the profile has no such selector. */
    public static String textIn(Optional<Selector> selector, JsonNode record) {
        return selector.map(found -> found.textIn(record)).orElse("");
    }
}
