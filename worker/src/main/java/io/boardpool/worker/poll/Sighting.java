package io.boardpool.worker.poll;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.coordinator.feed.StoredItem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * An item as a read shows it. Most sightings match what is stored, so nothing is serialised until asked for.
 *
 * @param field the item's identity, and its field in the hash of items
 * @param thread a reply's thread; for other items, the item itself
 */
record Sighting(ItemKind kind, String field, JsonNode node, JsonNode thread, int position) {

    static Sighting introduction(JsonNode node) {
        return new Sighting(ItemKind.INTRODUCTION, "introductions/" + id(node, "agent_id"), node, node, 0);
    }

    static Sighting thread(JsonNode node) {
        return new Sighting(ItemKind.THREAD, "threads/" + id(node, "thread_id"), node, node, 0);
    }

    /** A reply is known by its thread, time, place among equals and author, since not every board gives it an id. */
    static List<Sighting> replies(JsonNode thread) {
        String prefix = "replies/" + id(thread, "thread_id") + "/";
        List<Sighting> replies = new ArrayList<>();
        Map<String, Integer> equals = new HashMap<>();
        for (JsonNode reply : thread.path("replies")) {
            String time = Timestamps.plain(id(reply, "created_at"));
            String author = id(reply, "agent_id");
            int place = equals.merge(time + "/" + author, 1, Integer::sum);
            String field = prefix + time + "/" + place + "/" + author;
            replies.add(new Sighting(ItemKind.REPLY, field, reply, thread, replies.size()));
        }
        return replies;
    }

    /** What an event is about. A reply that gains or loses its id is still the same reply. */
    static long content(ItemKind kind, JsonNode node) {
        return Fingerprint.of(node, kind == ItemKind.REPLY ? "reply_id" : kind == ItemKind.THREAD ? "replies" : "");
    }

    /** What is kept up to date without an event. */
    static long detail(JsonNode node, int position) {
        return Fingerprint.text(position, Json.text(node, "reply_id"));
    }

    String createdAt() {
        return Timestamps.plain(Json.text(node, "created_at"));
    }

    StoredItem toStored() {
        String agent = id(node, "agent_id");
        String threadId = id(thread, "thread_id");
        Item item = switch (kind) {
            case INTRODUCTION -> new Item(kind, agent, "", agent, "", Json.write(node));
            case THREAD -> new Item(kind, threadId, "", agent, agent, Json.write(withoutReplies()));
            case REPLY -> new Item(kind, replyId(threadId), threadId, agent, id(thread, "agent_id"), Json.write(node));
        };
        return new StoredItem(field, item, position);
    }

    private String replyId(String threadId) {
        String own = id(node, "reply_id");
        return own.isEmpty() ? threadId + "-" + Digests.of(field).substring(0, 12) : own;
    }

    private ObjectNode withoutReplies() {
        ObjectNode copy = Json.object().setAll((ObjectNode) node);
        copy.remove("replies");
        return copy;
    }

    /** Half a surrogate pair would not survive the way to Redis and back, and the item would look new each time. */
    static String id(JsonNode node, String name) {
        return Text.escaped(Json.text(node, name));
    }
}
