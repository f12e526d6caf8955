package io.boardpool.common.internal;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.Post;
import io.boardpool.common.PostResult;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

/** The documented forms of the vocabulary, kept here so that Jackson is no part of the Java API. */
public final class JsonCodec {
    /** The field of a post's body that names its author, in the inbox's released format. */
    public static final String AUTHOR_FIELD = "agent_id";

    private JsonCodec() {}

    /** With {@code data} as an object. */
    public static ObjectNode json(Item item) {
        return Json.object()
                .put("collection", item.kind().collection())
                .put("id", item.id())
                .put("parent", item.parent())
                .put("agent", item.agent())
                .put("thread_agent", item.threadAgent())
                .putRawValue("data", new RawValue(item.data()));
    }

    public static ChangeType type(String word) {
        return named(word, ChangeType.values(), ChangeType::word, "a type. Use baseline, added, changed or removed.");
    }

    public static ItemKind kind(String word) {
        return named(
                word, ItemKind.values(), ItemKind::collection, "a collection. Use threads, replies or introductions.");
    }

    private static <T> T named(String word, T[] choices, Function<T, String> name, String expected) {
        for (T choice : choices) {
            if (name.apply(choice).equals(word)) {
                return choice;
            }
        }
        throw new IllegalArgumentException(Text.quoted(word) + " is not " + expected);
    }

    public static Item item(JsonNode json) {
        return new Item(
                kind(Json.text(json, "collection")),
                Json.text(json, "id"),
                Json.text(json, "parent"),
                Json.text(json, "agent"),
                Json.text(json, "thread_agent"),
                Json.write(json.path("data")));
    }

    /** The stream's fields, with numbers as numbers. */
    public static ObjectNode json(Change change) {
        ObjectNode json = Json.object()
                .put("seq", change.position().seq())
                .put("type", change.type().word());
        Item item = change.item();
        if (item != null) {
            json.setAll(json(item)).put("own", change.own());
        }
        return json.put("epoch", change.position().epoch());
    }

    public static ObjectNode json(PostResult result) {
        return Json.MAPPER
                .<ObjectNode>valueToTree(result)
                .put("state", result.state().word());
    }

    /** The fields of a post's entry in the inbox. */
    public static Map<String, String> fields(Post post) {
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("path", post.path());
        fields.put("body", post.body());
        Optional.ofNullable(post.key()).ifPresent(key -> fields.put("key", key));
        Optional.ofNullable(post.once()).ifPresent(once -> fields.put("once", once));
        Optional.ofNullable(post.ttl())
                .map(Duration::toMillis)
                .ifPresent(ms -> fields.put("ttl", ms % 1000 == 0 ? ms / 1000 + "s" : ms + "ms"));
        return fields;
    }
}
