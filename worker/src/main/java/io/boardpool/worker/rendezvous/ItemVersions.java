package io.boardpool.worker.rendezvous;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.worker.post.NewItemMatcher;
import io.boardpool.worker.post.ReadBack.Search;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Tells a thread or reply in doubt from others with the same words, by the fields of their data. */
record ItemVersions(Search search) implements NewItemMatcher.Particulars {
    /**
     * The same words can stand on the board twice with other fields, as a correction and its original do. A field that
     * the item lacks proves nothing, because an older board drops it.
     */
    @Override
    public boolean isOtherVersion(Item item) {
        JsonNode data = Json.read(item.data());
        JsonNode body = search.post().json();
        JsonNode earlier = Json.readObject(search.doubt().sameTextResponse()).orElseGet(Json::object);
        return item.id().equals(Json.text(body, "supersedes"))
                || item.id().equals(Json.text(earlier, item.kind() == ItemKind.REPLY ? "reply_id" : "thread_id"))
                || Stream.of("supersedes", "refs", "tags")
                        .filter(data::hasNonNull)
                        .anyMatch(field -> !labels(data.path(field)).equals(labels(body.path(field))));
    }

    /** An author that the board gave as a number is stored as its digits, so only such an item needs to be parsed. */
    @Override
    public boolean hasOddAuthor(Item item) {
        return item.agent().matches("[-0-9].*")
                && !Json.read(item.data()).path("agent_id").isString();
    }

    @Override
    public String answerFor(Item item) {
        return idsOf(item);
    }

    /** The ids that the board's own answer would have had. */
    static String idsOf(Item item) {
        ObjectNode answer = Json.object();
        if (!item.thread().isEmpty()) {
            answer.put("thread_id", item.thread());
        }
        return Json.write(Json.read(item.data()).has("reply_id") ? answer.put("reply_id", item.id()) : answer);
    }

    /** The board trims labels, drops repeats and lowers the case of tags. */
    private static Set<String> labels(JsonNode field) {
        return (field.isArray() ? field.valueStream() : Stream.of(field))
                .filter(JsonNode::isString)
                .map(label -> label.asString().strip().toLowerCase(Locale.ROOT))
                .filter(label -> !label.isEmpty())
                .collect(Collectors.toSet());
    }
}
