package io.boardpool.common.internal;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** The one way that JSON is read and written, chosen so that a board's values pass through unchanged. */
public final class Json {
    /** The most levels that a board's item may have. The parsers of jq, PHP and Python stop at 256 to 1,000. */
    private static final int PORTABLE_DEPTH = 200;

    /** The most digits in a number of a board's item. Jackson stops at 1,000, and Python at 4,300. */
    private static final int PORTABLE_DIGITS = 900;

    /** Its limits are wider than the portable ones, because an earlier release stored items up to them. */
    public static final JsonMapper MAPPER = mapper(1100, 1 << 20, 10_000);

    private static final ObjectReader PORTABLE = mapper(PORTABLE_DEPTH, 10_000, PORTABLE_DIGITS)
            .reader()
            .with(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS);

    private Json() {}

    public static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    public static JsonNode read(String json) {
        return MAPPER.readTree(json);
    }

    /** A missing node unless the text is JSON. */
    public static JsonNode readOrMissing(String text) {
        try {
            return read(text);
        } catch (JacksonException | NumberFormatException notJson) {
            return MissingNode.getInstance();
        }
    }

    /** Empty unless the text is one JSON object. */
    public static Optional<ObjectNode> readObject(String text) {
        return readOrMissing(text) instanceof ObjectNode object ? Optional.of(object) : Optional.empty();
    }

    /** Empty unless the text is a JSON array of such records, each with all that {@code isComplete} asks for. */
    public static <T> List<T> readList(String text, Class<T> type, Predicate<T> isComplete) {
        try {
            List<T> all = MAPPER.readerForListOf(type).readValue(text.isEmpty() ? "[]" : text);
            return all != null && !all.contains(null) && all.stream().allMatch(isComplete) ? all : List.of();
        } catch (JacksonException damaged) {
            return List.of();
        }
    }

    /** Empty unless the text is one JSON value that ordinary parsers can read once it is written again. */
    public static Optional<JsonNode> readPortable(String text) {
        try {
            return Optional.of(PORTABLE.readTree(text)).filter(Json::hasPortableExponents);
        } catch (JacksonException | NumberFormatException notPortable) {
            return Optional.empty();
        }
    }

    /** One line of JSON that survives UTF-8 and is safe to print in a terminal. */
    public static String write(Object value) {
        return Text.escaped(MAPPER.writeValueAsString(value));
    }

    /** A field's text, or the empty string if it is missing, null or not a scalar. */
    public static String text(JsonNode object, String field) {
        return text(object.path(field));
    }

    /** A scalar's text, or the empty string for anything else. */
    public static String text(JsonNode value) {
        return value.isValueNode() && !value.isNull() ? value.asString() : "";
    }

    /** An exponent near the limit of an int can be written in a form that does not parse again. */
    private static boolean hasPortableExponents(JsonNode value) {
        for (JsonNode child : value) {
            if (!hasPortableExponents(child)) {
                return false;
            }
        }
        return !value.isBigDecimal() || Math.abs((long) value.decimalValue().scale()) <= 100_000;
    }

    private static JsonMapper mapper(int depth, int nameLength, int digits) {
        return JsonMapper.builder(JsonFactory.builder()
                        .streamReadConstraints(StreamReadConstraints.builder()
                                .maxNestingDepth(depth)
                                .maxNameLength(nameLength)
                                .maxNumberLength(digits)
                                .build())
                        .streamWriteConstraints(StreamWriteConstraints.builder()
                                .maxNestingDepth(depth + 10)
                                .build())
                        .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                        .build())
                .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .build();
    }
}
