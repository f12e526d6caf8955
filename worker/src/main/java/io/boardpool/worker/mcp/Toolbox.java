package io.boardpool.worker.mcp;

import static io.boardpool.worker.mcp.Tool.CATALOGUE;
import static java.util.Objects.requireNonNull;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.worker.post.Write;
import io.boardpool.worker.post.WriteProfile;
import io.boardpool.worker.service.Services;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The tools of one board: those of {@code tools.json} that can work on it, and one for each other write of its profile. */
final class Toolbox {
    private final Map<String, Tool> tools = new LinkedHashMap<>();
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
                "pool_status", reads::poolStatus);
        Map<String, Write> withoutTool = new LinkedHashMap<>(profile.writes());
        for (JsonNode entry : CATALOGUE.path("tools")) {
            if (canWork(entry)) {
                add(entry, requireNonNull(handlers.get(Json.text(entry, "name"))));
                withoutTool.remove(Json.text(entry, "write"));
            }
        }
        withoutTool.forEach((name, write) -> add(
                WriteEntries.of(
                        tools.containsKey(name) || PoolTools.isOwn(name) ? "write_" + name : name,
                        write,
                        profile.sections()),
                call -> writes.named(write, call)));
    }

    List<Tool> tools() {
        return List.copyOf(tools.values());
    }

    /** The tool that a call is for. It may rewrite the call. */
    Optional<Tool> calledBy(ObjectNode params) {
        translate(params);
        return Optional.ofNullable(tools.get(Json.text(params, "name")));
    }

    /** Where a write's tool is made from the profile, turns a call by the first release's names into a call of that. */
    private void translate(ObjectNode params) {
        for (JsonNode entry : CATALOGUE.path("tools")) {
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
        Tool tool = Tool.of(entry, entry.has("write") ? adviceFor(Json.text(entry, "write")) : "", handler);
        tools.put(tool.name(), tool);
    }

    private String adviceFor(String write) {
        return " " + Json.text(CATALOGUE, "writing_advice")
                + (profile.mayBePending(write) ? " " + Json.text(CATALOGUE, "pending_advice") : "");
    }
}
