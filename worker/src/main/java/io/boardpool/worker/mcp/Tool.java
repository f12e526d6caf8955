package io.boardpool.worker.mcp;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Caller;
import io.modelcontextprotocol.server.McpStatelessServerFeatures.SyncToolSpecification;
import io.modelcontextprotocol.spec.McpSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One tool. Nobody changes {@code properties}, the schemas of its arguments, since tools share them. */
record Tool(
        String name,
        String description,
        boolean writes,
        ObjectNode properties,
        List<String> required,
        Function<ToolCall, JsonNode> handler) {
    static final JsonNode CATALOGUE =
            Json.MAPPER.readTree(requireNonNull(Tool.class.getResourceAsStream("tools.json")));

    static final String BOARD = "board";

    /** Stands for {@link #BOARD} in a write that has an argument of that name itself. */
    static final String POOL_BOARD = "pool_board";

    /** {@code entry} is as in {@code tools.json}. */
    static Tool of(JsonNode entry, String advice, Function<ToolCall, JsonNode> handler) {
        ObjectNode properties = Json.object().setAll((ObjectNode) entry.path("properties"));
        if (entry.has("write")) {
            CATALOGUE.path("writing_properties").forEachEntry(properties::putIfAbsent);
        }
        return new Tool(
                Json.text(entry, "name"),
                Json.text(entry, "description") + advice,
                entry.has("write") || entry.has("reserves"),
                properties,
                entry.path("required").valueStream().map(JsonNode::asString).toList(),
                handler);
    }

    /** The name of the argument by which a call picks the board. */
    String boardArgument() {
        return properties.has(BOARD) ? POOL_BOARD : BOARD;
    }

    /** This tool as a caller sees it, with the argument that picks the board. */
    Tool withBoardArgument(boolean needed) {
        ObjectNode all = Json.object().set(boardArgument(), CATALOGUE.path("board_schema"));
        List<String> allRequired = needed
                ? Stream.concat(Stream.of(boardArgument()), required.stream()).toList()
                : required;
        return new Tool(name, description, writes, all.setAll(properties), allRequired, handler);
    }

    /** One description that is true of the tools of this name on some of that many boards. It cannot be called. */
    static Tool covering(List<Tool> variants, int boards) {
        Tool first = variants.get(0);
        ObjectNode properties = Json.object();
        List<String> required = new ArrayList<>(first.required);
        boolean alike = true;
        for (Tool variant : variants) {
            alike &= variant.description.equals(first.description)
                    && variant.properties.equals(first.properties)
                    && variant.required.equals(first.required);
            required.retainAll(variant.required);
            variant.properties.forEachEntry((name, schema) ->
                    properties.set(name, properties.has(name) ? common(properties.path(name), schema) : schema));
        }
        String description = first.description;
        if (variants.stream().anyMatch(variant -> !variant.description.equals(first.description))) {
            description = WriteEntries.description(first.name) + " " + Json.text(CATALOGUE, "writing_advice");
        }
        return new Tool(
                first.name,
                description
                        + (variants.size() < boards ? " " + Json.text(CATALOGUE, "on_some_boards") : "")
                        + (alike ? "" : " " + Json.text(CATALOGUE, "differs_between_boards")),
                variants.stream().anyMatch(Tool::writes),
                properties,
                required,
                call -> {
                    throw new IllegalStateException("A call goes to one board's own tool.");
                });
    }

    /** The keywords that two schemas agree on, which allow all that either does. */
    private static JsonNode common(JsonNode one, JsonNode other) {
        ObjectNode common = Json.object();
        one.forEachEntry((keyword, value) -> {
            if (value.equals(other.path(keyword))) {
                common.set(keyword, value);
            }
        });
        return common;
    }

    ObjectNode schema() {
        ObjectNode schema = Json.object().put("type", "object").put("additionalProperties", false);
        schema.set("properties", properties);
        return required.isEmpty() ? schema : schema.set("required", Json.MAPPER.valueToTree(required));
    }

    SyncToolSpecification calledAs(Caller caller, String agent) {
        McpSchema.Tool tool = McpSchema.Tool.builder(
                        name, Json.MAPPER.convertValue(schema(), new TypeReference<Map<String, Object>>() {}))
                .description(description)
                .annotations(McpSchema.ToolAnnotations.builder()
                        .readOnlyHint(!writes)
                        .destructiveHint(false)
                        .openWorldHint(true)
                        .build())
                .build();
        return new SyncToolSpecification(
                tool,
                (context, request) -> run(new ToolCall(
                        caller, agent, Json.MAPPER.valueToTree(requireNonNullElse(request.arguments(), Map.of())))));
    }

    private McpSchema.CallToolResult run(ToolCall call) {
        try {
            return result(Json.write(handler.apply(call)), false);
        } catch (ApiException refusal) {
            return refusal(refusal);
        } catch (RedisUnavailableException away) {
            return refusal(ApiException.of(away));
        }
    }

    static McpSchema.CallToolResult refusal(ApiException refusal) {
        return result(refusal.detail(), true);
    }

    private static McpSchema.CallToolResult result(String text, boolean error) {
        return McpSchema.CallToolResult.builder()
                .addTextContent(text)
                .isError(error)
                .build();
    }
}
