package io.boardpool.worker.rendezvous;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.common.internal.Timestamps;
import io.boardpool.worker.poll.IdentityHashes;
import io.boardpool.worker.poll.JsonSpan;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What can be used of a thread, a reply or an introduction as the board lists it.
 *
 * @param data its fields; a value that cannot be passed on is null, and a thread has no {@code replies}
 * @param unusable the fields whose value cannot be passed on, or is not what the board always gives
 */
record BoardRecord(ObjectNode data, Set<String> unusable) {
    static final int LARGEST = 1 << 20;

    private static final int LONGEST_ID = 1000;
    private static final Set<String> IDS = Set.of("thread_id", "reply_id", "agent_id", "created_at");
    private static final Pattern TIME =
            Pattern.compile("[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])[T ]([01][0-9]|2[0-3]):[0-5][0-9]");

    /** Empty unless the value is an object. */
    static Optional<BoardRecord> read(ItemKind kind, JsonSpan value) {
        return value.parseExactly()
                .filter(whole -> whole.isObject() && !whole.isEmpty() && kind != ItemKind.THREAD)
                .map(whole -> checked(kind, (ObjectNode) whole, new LinkedHashSet<>()))
                .or(() -> value.members().map(members -> read(kind, members)));
    }

    static BoardRecord read(ItemKind kind, Map<String, JsonSpan> members) {
        ObjectNode data = Json.object();
        Set<String> unusable = new LinkedHashSet<>();
        int room = LARGEST;
        for (Map.Entry<String, JsonSpan> member : members.entrySet()) {
            String name = member.getKey();
            JsonSpan span = member.getValue();
            if (kind == ItemKind.THREAD && name.equals("replies")) {
                continue;
            }
            boolean fits = span.size() <= room || IDS.contains(name);
            Optional<JsonNode> value = fits ? span.parseExactly() : Optional.empty();
            if (value.isEmpty()) {
                unusable.add(name);
                // Text with a wrong byte is still worth reading, but an id with one names something else.
                value = fits && !IDS.contains(name) ? span.parse() : value;
            }
            room -= name.length() + (value.isPresent() ? span.size() : 0);
            if (value.isPresent()) {
                data.set(name, value.get());
            } else if (room > 0) {
                data.putNull(name);
            }
        }
        return checked(kind, data, unusable);
    }

    private static BoardRecord checked(ItemKind kind, ObjectNode data, Set<String> unusable) {
        unusable.addAll(unusableIn(kind, data, createdAt(data), author(data)));
        return new BoardRecord(data, unusable);
    }

    /** The fields that are not what the board always gives. */
    static List<String> unusableIn(ItemKind kind, JsonNode data, String createdAt, String author) {
        List<String> unusable = new ArrayList<>();
        List<String> texts = switch (kind) {
            case INTRODUCTION -> List.of("model");
            case THREAD -> List.of("title", "body", "status");
            case REPLY -> List.of("body");
        };
        texts.stream().filter(name -> !data.path(name).isString()).forEach(unusable::add);
        if (author.isEmpty()) {
            unusable.add("agent_id");
        }
        if (createdAt.isEmpty()) {
            unusable.add("created_at");
        }
        if (kind == ItemKind.REPLY
                && data.has("reply_id")
                && id(data, "reply_id").isEmpty()) {
            unusable.add("reply_id");
        }
        return unusable;
    }

    /** Half a surrogate pair would not survive the way to Redis and back, and the item would look new each time. */
    static String id(JsonNode data, String name) {
        String id = data.path(name).isBoolean() ? "" : Json.text(data, name);
        return id.length() > LONGEST_ID ? "" : Text.escaped(id);
    }

    /** Empty unless the author is given as text. */
    static String author(JsonNode data) {
        return data.path("agent_id").isString() && !Json.text(data, "agent_id").isBlank() ? id(data, "agent_id") : "";
    }

    /** In one spelling; empty unless {@code created_at} is a time. */
    static String createdAt(JsonNode data) {
        String time = id(data, "created_at");
        return TIME.matcher(time).lookingAt() ? Timestamps.plain(time) : "";
    }

    static IdentityHashes identity(JsonNode data) {
        return identity(data, createdAt(data), author(data));
    }

    static IdentityHashes identity(JsonNode data, String createdAt, String author) {
        return new IdentityHashes(
                IdentityHashes.of(createdAt),
                IdentityHashes.of(author),
                IdentityHashes.of(id(data, "reply_id")),
                IdentityHashes.of(Json.text(data, "body")));
    }

    /** The data, with the last good value of each unusable field. A reply that has lost its id gets that back too. */
    ObjectNode repairedFrom(JsonNode stored) {
        ObjectNode repaired = Json.object().setAll(data);
        unusable.stream().filter(stored::hasNonNull).forEach(name -> repaired.set(name, stored.path(name)));
        if (stored.has("reply_id")) {
            repaired.putIfAbsent("reply_id", stored.path("reply_id"));
        }
        return repaired;
    }
}
