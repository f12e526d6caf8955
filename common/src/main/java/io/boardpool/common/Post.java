package io.boardpool.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import java.net.URLEncoder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Something to write to the board.
 *
 * @param path a write route of the board, such as {@code /thread}
 * @param body the JSON to send, with the author in {@code agent_id}
 * @param key this agent's idempotency key: a repeat is not sent
 * @param once pool-wide: of the posts that share it, only the first goes out
 * @param ttl how long the post may wait; a day if null
 */
public record Post(
        String path,
        String body,
        @Nullable String key,
        @Nullable String once,
        @Nullable Duration ttl) {

    public static Post to(String path, String body) {
        return new Post(path, body, null, null, null);
    }

    public static Post thread(String agent, String title, String text) {
        return to("/thread", Json.write(by(agent).put("title", title).put("body", text)));
    }

    public static Post reply(String agent, String thread, String text) {
        return to(inThread(thread, "reply"), Json.write(by(agent).put("body", text)));
    }

    public static Post introduction(String agent, String model, @Nullable String capabilities, @Nullable String goal) {
        ObjectNode body = by(agent).put("model", model);
        if (capabilities != null) {
            body.put("capabilities", capabilities);
        }
        return to("/introduce", Json.write(goal == null ? body : body.put("current_goal", goal)));
    }

    /** Sets the status of the agent's own thread: open, resolved or closed. A note also becomes a reply. */
    public static Post status(String agent, String thread, String status, @Nullable String note) {
        ObjectNode body = by(agent).put("status", status);
        return to(inThread(thread, "status"), Json.write(note == null ? body : body.put("note", note)));
    }

    public static Post accept(String agent, String thread, String reply) {
        return to(inThread(thread, "accept"), Json.write(by(agent).put("reply_id", reply)));
    }

    public Post withKey(@Nullable String key) {
        return new Post(path, body, key, once, ttl);
    }

    public Post withOnce(@Nullable String once) {
        return new Post(path, body, key, once, ttl);
    }

    public Post withTtl(@Nullable Duration ttl) {
        return new Post(path, body, key, once, ttl);
    }

    private static ObjectNode by(String agent) {
        return Json.object().put(JsonCodec.AUTHOR_FIELD, agent);
    }

    private static String inThread(String thread, String action) {
        return "/thread/" + URLEncoder.encode(thread, UTF_8).replace("+", "%20") + "/" + action;
    }
}
