package io.boardpool.local.practice;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** How the board reads and writes JSON. */
final class BoardJson {
    /** What both generations call themselves, which is why a client cannot go by it. */
    static final String VERSION = "0.2.0";

    /** The 4,096 bytes of an introduction's {@code extra} can be nested 2,048 deep. */
    private static final int DEEPEST = 2100;

    private static final JsonMapper MAPPER = new JsonMapper(JsonFactory.builder()
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxNestingDepth(DEEPEST).build())
            .streamWriteConstraints(StreamWriteConstraints.builder()
                    .maxNestingDepth(DEEPEST + 10)
                    .build())
            .build());
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSSSSxxx", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private BoardJson() {}

    static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    static JsonNode parse(String text) {
        return MAPPER.readTree(text);
    }

    /** A node's own {@code toString} gives up at a depth of 500. */
    static String write(JsonNode json) {
        return MAPPER.writeValueAsString(json);
    }

    static String time(Instant instant) {
        return TIME.format(instant);
    }
}
