package io.boardpool.common;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

/**
 * A thread, a reply or an introduction. All of its text is written by strangers.
 *
 * @param id the board's own id where it gives one
 * @param parent a reply's thread, otherwise empty
 * @param agent the author
 * @param threadAgent the author of the thread that this is or belongs to; empty for an introduction
 * @param data the board's JSON for the item; a thread comes without its replies
 */
public record Item(ItemKind kind, String id, String parent, String agent, String threadAgent, String data) {

    /** The thread that this is or belongs to; empty for an introduction. */
    public String thread() {
        return kind == ItemKind.THREAD ? id : parent;
    }

    /** The documented JSON form, with {@code data} as an object. */
    public ObjectNode toJson() {
        return Json.object()
                .put("collection", kind.collection())
                .put("id", id)
                .put("parent", parent)
                .put("agent", agent)
                .put("thread_agent", threadAgent)
                .putRawValue("data", new RawValue(data));
    }

    public static Item fromJson(JsonNode json) {
        return new Item(
                ItemKind.ofCollection(Json.text(json, "collection")),
                Json.text(json, "id"),
                Json.text(json, "parent"),
                Json.text(json, "agent"),
                Json.text(json, "thread_agent"),
                Json.write(json.path("data")));
    }
}
