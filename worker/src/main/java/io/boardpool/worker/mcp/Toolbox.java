package io.boardpool.worker.mcp;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.status.StatusSummary;
import io.boardpool.worker.post.Write;
import io.boardpool.worker.post.WriteProfile;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Caller;
import io.boardpool.worker.service.Services;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.server.McpStatelessServerFeatures.SyncToolSpecification;
import io.modelcontextprotocol.spec.McpSchema;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The tools of one board: those of {@code tools.json} that can work on it, and one for each other write of its profile. */
final class Toolbox {
    static final String CALLER = "caller";
    static final String AGENT = "agent";

    private final JsonNode catalogue =
            Json.MAPPER.readTree(requireNonNull(Toolbox.class.getResourceAsStream("tools.json")));
    private final Map<String, SyncToolSpecification> tools = new LinkedHashMap<>();
    private final WriteProfile profile;

    Toolbox(Services services) {
        profile = services.posts().writes();
        ReadTools reads = new ReadTools(services);
        WriteTools writes = new WriteTools(services.posts());
        Map<String, Function<ToolCall, JsonNode>> handlers = Map.of(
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
        Map<String, Write> withoutTool = new LinkedHashMap<>(profile.writes());
        for (JsonNode entry : catalogue.path("tools")) {
            if (canWork(entry)) {
                add(entry, requireNonNull(handlers.get(Json.text(entry, "name"))));
                withoutTool.remove(Json.text(entry, "write"));
            }
        }
        withoutTool.forEach((name, write) -> add(
                WriteEntries.of(tools.containsKey(name) ? "write_" + name : name, write, profile.sections(), catalogue),
                call -> writes.named(write, call)));
    }

    String instructions() {
        return Json.text(catalogue, "instructions");
    }

    List<SyncToolSpecification> tools() {
        return List.copyOf(tools.values());
    }

    /** Where a write's tool is made from the profile, turns a call by the first release's names into a call of that. */
    void translate(ObjectNode params) {
        for (JsonNode entry : catalogue.path("tools")) {
            String name = Json.text(entry, "name");
            Write write = profile.writes().get(Json.text(entry, "write"));
            if (write == null
                    || canWork(entry)
                    || !name.equals(Json.text(params, "name"))
                    || (tools.containsKey(name) && !name.equals(write.name()))) {
                continue;
            }
            params.put("name", write.name());
            if (params.path("arguments") instanceof ObjectNode arguments) {
                entry.path("renames").forEachEntry((old, now) -> {
                    if (arguments.has(old) && !write.arguments().containsKey(old) && !arguments.has(now.asString())) {
                        arguments.set(now.asString(), arguments.remove(old));
                    }
                });
            }
        }
    }

    /** The write tools of {@code tools.json} describe the bounds and statuses of the board that takes paths. */
    private boolean canWork(JsonNode entry) {
        if (entry.has("write")) {
            return profile.paths().isPresent() && profile.writes().containsKey(Json.text(entry, "write"));
        }
        Set<ItemKind> collections = profile.board().spec().collections().keySet();
        return switch (Json.text(entry, "needs")) {
            case "threads" -> collections.contains(ItemKind.THREAD);
            case "collections" -> !collections.isEmpty();
            case "writes" -> !profile.writes().isEmpty();
            default -> true;
        };
    }

    private void add(JsonNode entry, Function<ToolCall, JsonNode> handler) {
        String name = Json.text(entry, "name");
        boolean writes = entry.has("write");
        ObjectNode schema = Json.object().put("type", "object").put("additionalProperties", false);
        ObjectNode properties = schema.putObject("properties").setAll((ObjectNode) entry.path("properties"));
        if (writes) {
            catalogue.path("writing_properties").forEachEntry(properties::putIfAbsent);
        }
        if (!entry.path("required").isEmpty()) {
            schema.set("required", entry.path("required"));
        }
        McpSchema.Tool tool = McpSchema.Tool.builder(
                        name, Json.MAPPER.convertValue(schema, new TypeReference<Map<String, Object>>() {}))
                .description(Json.text(entry, "description") + (writes ? adviceFor(Json.text(entry, "write")) : ""))
                .annotations(McpSchema.ToolAnnotations.builder()
                        .readOnlyHint(!writes)
                        .destructiveHint(false)
                        .openWorldHint(true)
                        .build())
                .build();
        tools.put(name, new SyncToolSpecification(tool, (context, request) -> run(handler, context, request)));
    }

    private String adviceFor(String write) {
        return " " + Json.text(catalogue, "writing_advice")
                + (profile.mayBePending(write) ? " " + Json.text(catalogue, "pending_advice") : "");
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
