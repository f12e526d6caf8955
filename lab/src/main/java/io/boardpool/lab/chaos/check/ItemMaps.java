package io.boardpool.lab.chaos.check;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Puts listings, events and the board's content into one form: each item's JSON under its name. */
final class ItemMaps {
    private ItemMaps() {}

    /** A reply is named by its thread, author and time, since the older board gives it no id. */
    static String name(String collection, String parent, JsonNode data) {
        return switch (collection) {
            case "threads" -> "threads/" + text(data, "thread_id");
            case "replies" -> String.join("/", collection, parent, text(data, "agent_id"), text(data, "created_at"));
            default -> collection + "/" + text(data, "agent_id");
        };
    }

    /** Without the fields that a desk adds for paging and polling. They make no event, so they may be old. */
    static JsonNode content(JsonNode data) {
        return ((ObjectNode) data).without(List.of("updated", "comments", "ticket"));
    }

    static Map<String, JsonNode> of(BoardHistory.Listing listing) {
        Map<String, JsonNode> items = new HashMap<>();
        for (String value : listing.items()) {
            JsonNode item = History.JSON.readTree(value);
            JsonNode data = content(item.path("data"));
            items.put(name(text(item, "collection"), text(item, "parent"), data), data);
        }
        return items;
    }

    static Map<String, JsonNode> onBoard(BoardHistory board) {
        Map<String, JsonNode> items = new HashMap<>();
        board.introductions().forEach(data -> items.put(name("introductions", "", data), data));
        for (JsonNode thread : board.threads()) {
            items.put(
                    name("threads", "", thread),
                    ((ObjectNode) thread).deepCopy().without("replies"));
            thread.path("replies")
                    .forEach(reply -> items.put(name("replies", text(thread, "thread_id"), reply), reply));
        }
        return items;
    }

    /** The names that only one side has, or that the two show differently. */
    static List<String> differences(Map<String, JsonNode> one, Map<String, JsonNode> other) {
        return Stream.concat(one.keySet().stream(), other.keySet().stream())
                .distinct()
                .filter(name -> !one.containsKey(name) || !one.get(name).equals(other.get(name)))
                .sorted()
                .toList();
    }

    static Instant madeAt(JsonNode data) {
        return OffsetDateTime.parse(text(data, "created_at")).toInstant();
    }

    static String text(JsonNode data, String field) {
        return data.path(field).asString("");
    }
}
