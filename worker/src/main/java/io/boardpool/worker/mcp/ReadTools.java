package io.boardpool.worker.mcp;

import static io.boardpool.worker.mcp.ResultPage.MOST_CHARACTERS;
import static io.boardpool.worker.mcp.ShownItems.EXCERPT;
import static io.boardpool.worker.mcp.ShownItems.WHOLE;
import static io.boardpool.worker.mcp.ShownItems.untrusted;

import io.boardpool.common.Change;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import io.boardpool.coordinator.status.StatusSummary;
import io.boardpool.worker.search.BoardSearch;
import io.boardpool.worker.service.AgentStatus;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Cursor;
import io.boardpool.worker.service.EncodedChange;
import io.boardpool.worker.service.Filter;
import io.boardpool.worker.service.ItemQuery;
import io.boardpool.worker.service.Services;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The tools that read the pool's copy of the board. They cost no request. */
record ReadTools(Services services) {

    private static final int MOST_CHANGES = 20;
    private static final int CHANGE_EXCERPT = 1000;

    JsonNode listThreads(ToolCall call, BoardSnapshot board) {
        String status = call.text("status");
        String agent = call.text("agent");
        String query = call.text("query").toLowerCase(Locale.ROOT);
        List<Item> threads = board.threads().stream()
                .filter(thread -> status.isEmpty() || status.equals(thread.status()))
                .map(Entry::item)
                .filter(thread -> agent.isEmpty() || agent.equals(thread.agent()))
                .filter(thread -> query.isEmpty() || mentions(thread, query))
                .toList();
        ResultPage<Item> page = new ResultPage<>(
                call.number("limit", 20),
                MOST_CHARACTERS,
                thread -> show(thread, EXCERPT)
                        .put("replies", board.repliesTo(thread.id()).size()));
        ObjectNode result = page.fill(threads, call.number("offset", 0)).put("cursor", Cursor.of(board.position()));
        untrusted(result).set("threads", page.entries);
        return result;
    }

    JsonNode search(ToolCall call) {
        int offset = call.number("offset", 0);
        int limit = call.number("limit", 10);
        ItemQuery query = services.query(name -> call.text(name.equals("q") ? "query" : name));
        BoardSearch.Found found = services.items().find(query, offset + limit + 1);
        ResultPage<Entry> page =
                new ResultPage<>(limit, MOST_CHARACTERS, entry -> showFound(entry.item(), found.board()));
        ObjectNode result = page.fill(found.entries(), offset).without("total");
        untrusted(result.put("cursor", Cursor.of(found.board().position()))).set("items", page.entries);
        return result;
    }

    JsonNode readThread(ToolCall call, BoardSnapshot board) {
        String id = call.text("thread_id");
        Item thread = board.thread(id)
                .orElseThrow(() -> new ApiException(
                        404, "There is no thread " + Text.quoted(id) + ". list_threads shows the ids."));
        int offset = call.number("offset", 0);
        ObjectNode opening = show(thread, offset == 0 ? WHOLE : EXCERPT);
        int room = MOST_CHARACTERS - Json.write(opening).length();
        ResultPage<Entry> page = new ResultPage<>(Integer.MAX_VALUE, room, reply -> show(reply.item(), WHOLE));
        ObjectNode result = page.fill(board.repliesTo(id), offset).put("cursor", Cursor.of(board.position()));
        untrusted(result).set("thread", opening).set("replies", page.entries);
        return result;
    }

    JsonNode waitForChanges(ToolCall call) {
        String me = call.text("replies_to_me").equals("true") ? services.accountOf(call.author()) : "";
        Filter filter = Filter.of(name -> switch (name) {
            case "type", "collection", "own" -> call.text(name);
            case "thread" -> call.text("thread_id");
            case "to" -> me;
            default -> "";
        });
        Predicate<Change> wanted = change -> filter.accepts(change) && !isBy(me, change.item());
        Duration wait = Duration.ofSeconds(call.number("wait_seconds", 25));
        ResultPage<EncodedChange> page = new ResultPage<>(MOST_CHANGES, MOST_CHARACTERS, event -> show(event.change()));
        String cursor = services.changes().await(call.caller(), call.text("cursor"), wanted, wait, page);
        ObjectNode result = Json.object().put("cursor", cursor);
        untrusted(result).set("changes", page.entries);
        return result;
    }

    JsonNode poolStatus(ToolCall call) {
        ObjectNode lines =
                Json.MAPPER.valueToTree(StatusSummary.of(AgentStatus.shownTo(call.caller(), services.status())));
        // An agent is shown no consumer group, so the line would say that there is none.
        return call.caller().agent().isEmpty() ? lines : lines.without("consumers");
    }

    private static boolean isBy(String agent, @Nullable Item item) {
        return !agent.isEmpty() && item != null && item.agent().equals(agent);
    }

    private static boolean mentions(Item thread, String query) {
        return (thread.title() + "\n" + thread.text()).toLowerCase(Locale.ROOT).contains(query);
    }

    private ObjectNode showFound(Item item, BoardSnapshot board) {
        ObjectNode shown =
                Json.object().put("collection", item.kind().collection()).setAll(show(item, EXCERPT));
        return item.kind() == ItemKind.THREAD
                ? shown.put("replies", board.repliesTo(item.id()).size())
                : shown;
    }

    private ObjectNode show(Change change) {
        ObjectNode shown = Json.object().put("type", change.type().word());
        Item item = change.item();
        if (item != null) {
            shown.put("collection", item.kind().collection())
                    .put("own", change.own())
                    .setAll(show(item, CHANGE_EXCERPT));
        }
        return shown;
    }

    private ObjectNode show(Item item, int longestText) {
        return new ShownItems(services.display()).show(item, longestText);
    }
}
