package io.boardpool.worker.mcp;

import static io.boardpool.worker.mcp.ResultPage.MOST_CHARACTERS;
import static io.boardpool.worker.mcp.ShownItems.untrusted;

import io.boardpool.common.Item;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.work.Reservations;
import io.boardpool.worker.proxy.Proxy;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.ReplyService;
import io.boardpool.worker.service.Services;
import io.boardpool.worker.service.TakeService;
import java.time.Duration;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The tools by which the endpoint's agent takes a question, and hears the replies to its posts and its mail. */
record WorkTools(Services services, Proxy proxy) {
    private static final int MOST_FIELDS_OF_A_MAIL = 20;

    JsonNode takeThread(ToolCall call) {
        Duration ttl = Duration.ofSeconds(call.number("ttl_seconds", (int) Reservations.DEFAULT_TTL.toSeconds()));
        return services.takes()
                .take(call.author(), call.text("query"), call.text("thread_id"), ttl)
                .map(taken -> {
                    ObjectNode result = Json.object().put("taken", true).setAll(TakeService.describe(taken));
                    untrusted(result.put("advice", Json.text(Tool.CATALOGUE, "taken_advice")))
                            .set("thread", show(taken.thread()));
                    return result;
                })
                .orElseGet(() ->
                        Json.object().put("taken", false).put("advice", Json.text(Tool.CATALOGUE, "none_free_advice")));
    }

    JsonNode giveBackThread(ToolCall call) {
        return Json.object()
                .put("given_back", services.takes().reservations().giveBack(call.author(), call.text("thread_id")));
    }

    JsonNode waitForReplies(ToolCall call) {
        String id = postOf(call).id();
        ResultPage<Item> page = new ResultPage<>(Integer.MAX_VALUE, MOST_CHARACTERS, this::show);
        Duration wait = Duration.ofSeconds(call.number("wait_seconds", 25));
        ReplyService.PageInfo info = services.replies().await(call.caller(), id, call.text("cursor"), wait, page);
        ObjectNode result = Json.object().put("state", info.state()).put("cursor", info.cursor());
        untrusted(result).set("replies", page.entries);
        return result;
    }

    /** The messages are what the board's answer has in a list. */
    JsonNode readMail(ToolCall call) {
        List<JsonNode> messages = Json.read(proxy.mail(call.caller(), call.author()))
                .valueStream()
                .filter(JsonNode::isArray)
                .flatMap(JsonNode::valueStream)
                .toList();
        ResultPage<JsonNode> page = new ResultPage<>(Integer.MAX_VALUE, MOST_CHARACTERS, WorkTools::showMail);
        ObjectNode result = page.fill(messages, call.number("offset", 0));
        untrusted(result).set("mail", page.entries);
        return result;
    }

    private StoredPost postOf(ToolCall call) {
        String key = call.text("key");
        if (key.isEmpty() == call.text("id").isEmpty()) {
            throw new ApiException(400, "Give either the post's id or the key that you posted it with.");
        }
        return key.isEmpty()
                ? services.posts().find(call.caller(), call.text("id"))
                : services.posts()
                        .outbox()
                        .findByKey(call.author(), key)
                        .orElseThrow(
                                () -> new ApiException(404, "No post of yours has the key " + Text.quoted(key) + "."));
    }

    private ObjectNode show(Item item) {
        return new ShownItems(services.display()).show(item, ShownItems.WHOLE);
    }

    private static ObjectNode showMail(JsonNode message) {
        ObjectNode shown = Json.object();
        message.propertyStream()
                .limit(MOST_FIELDS_OF_A_MAIL)
                .forEach(field ->
                        ShownItems.putShortened(shown, field.getKey(), Json.text(field.getValue()), ShownItems.WHOLE));
        return shown;
    }
}
