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

/** Reads a post's body or arguments, and refuses JSON that parsers disagree on or fail on. No message quotes it. */
public final class StrictJson {
    private static final int MAX_DEPTH = 32;
    private static final String LONE_SURROGATE = " holds a lone surrogate, which is half of a character";

    private StrictJson() {}

    /** {@code what} names it in a message. */
    public static ObjectNode read(String body, String what) throws MalformedPostException {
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
            require(!message.contains(" surrogate "), what + LONE_SURROGATE);
            boolean repeats = message.startsWith("Duplicate");
            throw new MalformedPostException(what + (repeats ? " names a field twice" : " is not valid JSON") + where);
        } catch (NumberFormatException e) {
            throw new MalformedPostException(what + " holds a number that is out of range");
        }
        require(json.isObject(), what + " must be a JSON object");
        check(json, 1, what);
        return (ObjectNode) json;
    }

    /** The same text for equal JSON values, whatever their white space, escapes and order of fields. */
    static String canonical(JsonNode json) {
        return Json.MAPPER
                .writer()
                .with(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
                .writeValueAsString(json);
    }

    private static void check(JsonNode value, int depth, String what) throws MalformedPostException {
        require(depth <= MAX_DEPTH, what + " is nested more than " + MAX_DEPTH + " deep");
        if (value.isString()) {
            checkText(value.asString(), what);
        }
        require(
                !value.isFloatingPointNumber()
                        || Double.isFinite(value.numberValue().doubleValue()),
                what + " holds NaN or an infinite number");
        for (String name : value.propertyNames()) {
            checkText(name, what);
        }
        for (JsonNode child : value) {
            check(child, depth + 1, what);
        }
    }

    private static void checkText(String text, String what) throws MalformedPostException {
        require(UTF_8.newEncoder().canEncode(text), what + LONE_SURROGATE);
    }
}
