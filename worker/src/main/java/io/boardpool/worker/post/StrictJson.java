package io.boardpool.worker.post;

import static io.boardpool.worker.post.MalformedPostException.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Json;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.node.ObjectNode;

/** Reads a post's body, and refuses JSON that parsers disagree on or fail on. No message quotes the body. */
public final class StrictJson {
    private static final int MAX_DEPTH = 32;
    private static final String LONE_SURROGATE = "the body holds a lone surrogate, which is half of a character";

    private StrictJson() {}

    public static ObjectNode read(String body) throws MalformedPostException {
        JsonNode json;
        try {
            json = Json.MAPPER
                    .reader()
                    .with(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .readTree(body);
        } catch (JacksonException e) {
            TokenStreamLocation at = e.getLocation();
            String where = at == null ? "" : " (line " + at.getLineNr() + ", column " + at.getColumnNr() + ")";
            String message = String.valueOf(e.getOriginalMessage());
            // The parser itself refuses one in a field's name.
            require(!message.contains(" surrogate "), LONE_SURROGATE);
            boolean repeats = message.startsWith("Duplicate");
            throw new MalformedPostException(
                    (repeats ? "the body names a field twice" : "the body is not valid JSON") + where);
        } catch (NumberFormatException e) {
            throw new MalformedPostException("the body holds a number that is out of range");
        }
        require(json.isObject(), "the body must be a JSON object");
        check(json, 1);
        return (ObjectNode) json;
    }

    /** The same text for equal JSON values, whatever their white space, escapes and order of fields. */
    static String canonical(JsonNode json) {
        return Json.MAPPER
                .writer()
                .with(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
                .writeValueAsString(json);
    }

    private static void check(JsonNode value, int depth) throws MalformedPostException {
        require(depth <= MAX_DEPTH, "the body is nested more than " + MAX_DEPTH + " deep");
        if (value.isString()) {
            checkText(value.asString());
        }
        require(
                !value.isFloatingPointNumber()
                        || Double.isFinite(value.numberValue().doubleValue()),
                "the body holds NaN or an infinite number");
        for (String name : value.propertyNames()) {
            checkText(name);
        }
        for (JsonNode child : value) {
            check(child, depth + 1);
        }
    }

    private static void checkText(String text) throws MalformedPostException {
        require(UTF_8.newEncoder().canEncode(text), LONE_SURROGATE);
    }
}
