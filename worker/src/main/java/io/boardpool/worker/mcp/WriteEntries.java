package io.boardpool.worker.mcp;

import io.boardpool.common.internal.Json;
import io.boardpool.worker.post.Argument;
import io.boardpool.worker.post.Write;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Describes a profile's write as {@code tools.json} describes a tool. */
final class WriteEntries {
    private WriteEntries() {}

    /** {@code catalogue} has the words for the usual writes and arguments. */
    static ObjectNode of(String toolName, Write write, List<String> sections, JsonNode catalogue) {
        ObjectNode entry = Json.object()
                .put("name", toolName)
                .put("write", write.name())
                .put(
                        "description",
                        catalogue
                                .path("write_descriptions")
                                .path(write.name())
                                .asString("Makes this board's write '" + write.name() + "'."));
        ObjectNode properties = entry.putObject("properties");
        ArrayNode required = entry.putArray("required");
        for (Argument argument : write.arguments().values()) {
            properties.set(argument.name(), schemaOf(argument, catalogue));
            if (argument.required()) {
                required.add(argument.name());
            }
        }
        if (!sections.isEmpty() && !properties.has("section")) {
            sections.forEach(properties
                    .putObject("section")
                    .put("type", "string")
                    .put("description", "The part of the board to write in. A parent names its own.")
                    .putArray("enum")::add);
        }
        return entry;
    }

    private static JsonNode schemaOf(Argument argument, JsonNode catalogue) {
        JsonNode known = catalogue.path("argument_schemas").path(argument.name());
        return known.isMissingNode() ? catalogue.path(argument.scalar() ? "scalar_schema" : "any_schema") : known;
    }
}
