package io.boardpool.common.internal;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.Post;
import io.boardpool.common.PostResult;
import io.boardpool.common.Priority;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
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
        ObjectNode json = firstFormat(item);
        commonFields(item).forEach(json::put);
        return json;
    }

    /** The fields that release 0.1.0 did not write, in a fixed order. */
    public static Map<String, String> commonFields(Item item) {
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("section", item.section());
        fields.put("title", item.title());
        fields.put("text", item.text());
        fields.put("created", item.created());
        fields.put("status", item.status());
        return fields;
    }

    /** Without the {@link #commonFields}. */
    public static ObjectNode firstFormat(Item item) {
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

    /**
     * The empty text stands for {@link Priority#NORMAL}.
     *
     * @throws IllegalArgumentException with a message that can follow "priority is "
     */
    public static Priority priority(String word) {
        return switch (word) {
            case "urgent" -> Priority.URGENT;
            case "", "normal" -> Priority.NORMAL;
            case "bulk" -> Priority.BULK;
            default -> throw new IllegalArgumentException(Text.quoted(word) + ". Use urgent, normal or bulk.");
        };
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
        JsonNode data = json.path("data");
        return item(name -> Json.text(json, name), Json.write(data), json.has("text") ? null : ItemFields.of(data));
    }

    /** From an entry of the stream. A field that is missing is empty. */
    public static Item item(Map<String, String> event) {
        String data = event.getOrDefault("data", "");
        return item(name -> event.getOrDefault(name, ""), data, event.containsKey("text") ? null : ItemFields.in(data));
    }

    /** {@code inData} stands in for the common fields where they were not written. */
    private static Item item(UnaryOperator<String> field, String data, @Nullable ItemFields inData) {
        ItemFields common = inData != null
                ? inData
                : new ItemFields(
                        field.apply("title"), field.apply("text"), field.apply("status"), field.apply("created"));
        return new Item(
                kind(field.apply("collection")),
                field.apply("id"),
                field.apply("parent"),
                field.apply("agent"),
                field.apply("thread_agent"),
                data,
                field.apply("section"),
                common.title(),
                common.text(),
                common.createdAt(),
                common.status());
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

    /** As {@link Post#named}, for arguments that are JSON already. */
    public static Post namedPost(String write, String agent, ObjectNode args) {
        return new Post("", "", null, null, null, write, agent, Json.write(args), null, Priority.NORMAL);
    }

    /** The fields of a post's entry in the inbox. Of two forms it has the one that release 0.1.0 knows. */
    public static Map<String, String> fields(Post post) {
        Map<String, String> fields = new LinkedHashMap<>();
        if (post.write().isEmpty() || hasBothForms(post)) {
            fields.put("path", post.path());
            fields.put("body", post.body());
        } else {
            fields.putAll(namedForm(post));
        }
        Optional.ofNullable(post.section()).ifPresent(section -> fields.put("section", section));
        Optional.ofNullable(post.key()).ifPresent(key -> fields.put("key", key));
        Optional.ofNullable(post.once()).ifPresent(once -> fields.put("once", once));
        Optional.ofNullable(post.ttl())
                .map(Duration::toMillis)
                .ifPresent(ms -> fields.put("ttl", ms % 1000 == 0 ? ms / 1000 + "s" : ms + "ms"));
        if (post.priority() != Priority.NORMAL) {
            fields.put("priority", post.priority().word());
        }
        return fields;
    }

    /** What stands for the path and the body of its {@link #fields} on a board that takes no paths. May be empty. */
    public static Map<String, String> otherForm(Post post) {
        return hasBothForms(post) ? namedForm(post) : Map.of();
    }

    private static boolean hasBothForms(Post post) {
        return !post.write().isEmpty() && !post.path().isEmpty() && post.section() == null;
    }

    private static Map<String, String> namedForm(Post post) {
        return Map.of("write", post.write(), "agent", post.agent(), "args", post.args());
    }
}
