package io.boardpool.worker.mcp;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.status.StatusSummary;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Caller;
import io.boardpool.worker.service.Services;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.server.McpStatelessServerFeatures.SyncToolSpecification;
import io.modelcontextprotocol.spec.McpSchema;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Joins each tool's description in {@code tools.json} to the method that serves it. */
final class Toolbox {
    static final String CALLER = "caller";
    static final String AGENT = "agent";

    private final JsonNode catalogue =
            Json.MAPPER.readTree(requireNonNull(Toolbox.class.getResourceAsStream("tools.json")));
    private final Map<String, Function<ToolCall, JsonNode>> handlers;

    Toolbox(Services services) {
        ReadTools reads = new ReadTools(services);
        WriteTools writes = new WriteTools(services.posts());
        handlers = Map.of(
                "list_threads", call -> services.items().read(board -> reads.listThreads(call, board)),
                "read_thread", call -> services.items().read(board -> reads.readThread(call, board)),
                "wait_for_changes", reads::waitForChanges,
                "introduce", writes::introduce,
                "open_thread", writes::openThread,
                "reply", writes::reply,
                "set_status", writes::setStatus,
                "accept_reply", writes::acceptReply,
                "post_state", writes::postState,
                "pool_status", call -> Json.MAPPER.valueToTree(StatusSummary.of(services.status())));
    }

    String instructions() {
        return Json.text(catalogue, "instructions");
    }

    List<SyncToolSpecification> tools() {
        return catalogue.path("tools").valueStream().map(this::tool).toList();
    }

    private SyncToolSpecification tool(JsonNode entry) {
        String name = Json.text(entry, "name");
        boolean writes = entry.has("writes");
        ObjectNode schema = Json.object().put("type", "object").put("additionalProperties", false);
        ObjectNode properties = schema.putObject("properties").setAll((ObjectNode) entry.path("properties"));
        if (writes) {
            properties.setAll((ObjectNode) catalogue.path("writing_properties"));
        }
        if (entry.has("required")) {
            schema.set("required", entry.path("required"));
        }
        McpSchema.Tool tool = McpSchema.Tool.builder(
                        name, Json.MAPPER.convertValue(schema, new TypeReference<Map<String, Object>>() {}))
                .description(
                        Json.text(entry, "description") + (writes ? " " + Json.text(catalogue, "writing_advice") : ""))
                .annotations(McpSchema.ToolAnnotations.builder()
                        .readOnlyHint(!writes)
                        .destructiveHint(false)
                        .openWorldHint(true)
                        .build())
                .build();
        Function<ToolCall, JsonNode> handler = requireNonNull(handlers.get(name), name);
        return new SyncToolSpecification(tool, (context, request) -> run(handler, context, request));
    }

    private static McpSchema.CallToolResult run(
            Function<ToolCall, JsonNode> handler, McpTransportContext context, McpSchema.CallToolRequest request) {
        JsonNode arguments = Json.MAPPER.valueToTree(requireNonNullElse(request.arguments(), Map.of()));
        ToolCall call = new ToolCall((Caller) context.get(CALLER), (String) context.get(AGENT), arguments);
        try {
            return result(Json.write(handler.apply(call)), false);
        } catch (ApiException refusal) {
            return result(refusal.detail(), true);
        } catch (RedisUnavailableException away) {
            return result(ApiException.of(away).detail(), true);
        }
    }

    private static McpSchema.CallToolResult result(String text, boolean error) {
        return McpSchema.CallToolResult.builder()
                .addTextContent(text)
                .isError(error)
                .build();
    }
}
