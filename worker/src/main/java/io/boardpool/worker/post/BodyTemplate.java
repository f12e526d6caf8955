package io.boardpool.worker.post;

import io.boardpool.common.internal.Json;
import io.boardpool.worker.profile.Template;
import java.util.LinkedHashMap;
import java.util.Map;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** The body of a write: JSON whose strings are templates. It is a missing node if the write has none. */
record BodyTemplate(JsonNode json) {
    /** Each string, by where it stands. */
    Map<JsonPointer, Template> strings() {
        Map<JsonPointer, Template> strings = new LinkedHashMap<>();
        collect(json, JsonPointer.empty(), strings);
        return strings;
    }

    /**
     * A string that is one placeholder becomes that argument, with its type. One that lacks an optional value is dropped.
     *
     * @param values every value that has a text, the arguments among them
     */
    JsonNode fill(JsonNode args, Map<String, String> values) {
        return fill(json, args, values);
    }

    private static JsonNode fill(JsonNode part, JsonNode args, Map<String, String> values) {
        if (part.isString()) {
            Template template = new Template(part.asString());
            return template.only()
                    .flatMap(only -> args.optional(only.name()))
                    .or(() -> template.fill(values).map(StringNode::valueOf))
                    .orElse(MissingNode.getInstance());
        }
        if (part.isArray()) {
            return Json.MAPPER
                    .createArrayNode()
                    .addAll(part.valueStream()
                            .map(element -> fill(element, args, values))
                            .filter(element -> !element.isMissingNode())
                            .toList());
        }
        if (part.isObject()) {
            ObjectNode filled = Json.object();
            part.forEachEntry((name, field) -> filled.set(name, fill(field, args, values)));
            return filled.removeIf(JsonNode::isMissingNode);
        }
        return part;
    }

    private static void collect(JsonNode part, JsonPointer at, Map<JsonPointer, Template> strings) {
        if (part.isString()) {
            strings.put(at, new Template(part.asString()));
        }
        part.forEachEntry((name, field) -> collect(field, at.appendProperty(name), strings));
        for (int i = 0; part.isArray() && i < part.size(); i++) {
            collect(part.get(i), at.appendIndex(i), strings);
        }
    }
}
