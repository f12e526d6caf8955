package io.boardpool.worker.profile;

import io.boardpool.common.internal.Json;
import java.util.Optional;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/**
 * A test of one value. Without {@code is} and {@code not}, it holds if the value is there and neither null nor false.
 * Scalars are compared as text, so that 1 and "1" are equal, and a missing value equals null.
 */
public record Condition(JsonPointer at, Optional<JsonNode> is, Optional<JsonNode> not) {
    public boolean holdsIn(JsonNode json) {
        JsonNode value = json.at(at);
        if (is.isEmpty() && not.isEmpty()) {
            return !isAbsent(value) && !(value.isBoolean() && !value.asBoolean());
        }
        return is.map(wanted -> equal(value, wanted)).orElse(true)
                && not.map(unwanted -> !equal(value, unwanted)).orElse(true);
    }

    private static boolean equal(JsonNode value, JsonNode given) {
        if (isAbsent(value) || given.isNull()) {
            return isAbsent(value) && given.isNull();
        }
        return (value.isContainer() || given.isContainer())
                ? value.equals(given)
                : Json.text(value).equals(Json.text(given));
    }

    private static boolean isAbsent(JsonNode value) {
        return value.isMissingNode() || value.isNull();
    }
}
