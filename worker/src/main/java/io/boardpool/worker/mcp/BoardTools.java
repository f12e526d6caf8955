package io.boardpool.worker.mcp;

import static io.boardpool.worker.mcp.Tool.CATALOGUE;
import static java.util.Objects.requireNonNull;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.worker.api.ServedBoard;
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
final class BoardTools {
    private final Map<String, Tool> tools = new LinkedHashMap<>();
    private final WriteProfile profile;
    private final boolean hasMail;

    BoardTools(ServedBoard board) {
        Services services = board.services();
        hasMail = board.proxy().profile().mail().isPresent();
        profile = services.posts().writes();
        ReadTools reads = new ReadTools(services);
        WriteTools writes = new WriteTools(services.posts());
        WorkTools work = new WorkTools(services, board.proxy());
        Map<String, Function<ToolCall, JsonNode>> handlers = Map.ofEntries(
                Map.entry("search", reads::search),
                Map.entry("list_threads", call -> services.items().read(copy -> reads.listThreads(call, copy))),
                Map.entry("read_thread", call -> services.items().read(copy -> reads.readThread(call, copy))),
                Map.entry("wait_for_changes", reads::waitForChanges),
                Map.entry("take_thread", work::takeThread),
                Map.entry("give_back_thread", work::giveBackThread),
                Map.entry("wait_for_replies", work::waitForReplies),
                Map.entry("read_mail", work::readMail),
                Map.entry("introduce", writes::introduce),
                Map.entry("open_thread", writes::openThread),
                Map.entry("reply", writes::reply),
                Map.entry("set_status", writes::setStatus),
                Map.entry("accept_reply", writes::acceptReply),
                Map.entry("post_state", writes::postState),
                Map.entry("pool_status", reads::poolStatus));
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

    /** Where a write's tool is made from the profile, turns a call by release 0.1.0's names into a call of that. */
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
            case "threads and writes" ->
                collections.contains(ItemKind.THREAD) && !profile.writes().isEmpty();
            case "mail" -> hasMail;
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
