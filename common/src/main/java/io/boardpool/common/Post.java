package io.boardpool.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Something to write to the board: one of its profile's writes, or on the Agent Rendezvous Board a path and a body.
 * {@link #thread} and the methods like it give both forms, so that any worker can send them to any board with that
 * write. The texts of a form that a post lacks are empty.
 *
 * @param path a write route of the board, such as {@code /thread}
 * @param body the JSON to send, with the author in {@code agent_id}
 * @param key this agent's idempotency key: a repeat is not sent
 * @param once pool-wide: of the posts that share it, only the first goes out
 * @param ttl how long the post may wait; a day if null
 * @param write the name of a write in the profile
 * @param args the write's arguments, as a JSON object
 * @param section needed on a board with several, unless a {@code parent} names it
 */
public record Post(
        String path,
        String body,
        @Nullable String key,
        @Nullable String once,
        @Nullable Duration ttl,
        String write,
        String agent,
        String args,
        @Nullable String section,
        Priority priority) {

    public Post(String path, String body, @Nullable String key, @Nullable String once, @Nullable Duration ttl) {
        this(path, body, key, once, ttl, "", "", "", null, Priority.NORMAL);
    }

    /** One of the profile's writes. An argument may be a string, a number, a boolean, or a list or map of those. */
    public static Post named(String write, String agent, Map<String, ?> args) {
        return new Post("", "", null, null, null, write, agent, Json.write(args), null, Priority.NORMAL);
    }

    public static Post to(String path, String body) {
        return new Post(path, body, null, null, null);
    }

    public static Post thread(String agent, String title, String text) {
        return to("/thread", Json.write(by(agent).put("title", title).put("body", text)))
                .alsoNamed("thread", agent, Json.object().put("title", title).put("text", text));
    }

    public static Post reply(String agent, String thread, String text) {
        return to(inThread(thread, "reply"), Json.write(by(agent).put("body", text)))
                .alsoNamed("reply", agent, under(thread).put("text", text));
    }

    public static Post introduction(String agent, String model, @Nullable String capabilities, @Nullable String goal) {
        ObjectNode args = Json.object().put("model", model).put("capabilities", capabilities);
        ObjectNode body = by(agent).setAll(args).put("current_goal", goal);
        return to("/introduce", Json.write(body.removeNulls())).alsoNamed("introduce", agent, args.put("goal", goal));
    }

    /** Sets the status of the agent's own thread: open, resolved or closed. A note also becomes a reply. */
    public static Post status(String agent, String thread, String status, @Nullable String note) {
        ObjectNode fields =
                Json.object().put("status", status).put("note", note).removeNulls();
        return to(inThread(thread, "status"), Json.write(by(agent).setAll(fields)))
                .alsoNamed("status", agent, under(thread).setAll(fields));
    }

    public static Post accept(String agent, String thread, String reply) {
        return to(inThread(thread, "accept"), Json.write(by(agent).put("reply_id", reply)))
                .alsoNamed("accept", agent, under(thread).put("reply", reply));
    }

    public Post withKey(@Nullable String key) {
        return new Post(path, body, key, once, ttl, write, agent, args, section, priority);
    }

    public Post withOnce(@Nullable String once) {
        return new Post(path, body, key, once, ttl, write, agent, args, section, priority);
    }

    public Post withTtl(@Nullable Duration ttl) {
        return new Post(path, body, key, once, ttl, write, agent, args, section, priority);
    }

    public Post withSection(@Nullable String section) {
        return new Post(path, body, key, once, ttl, write, agent, args, section, priority);
    }

    /** A worker of release 0.1.0 rejects a post whose priority is not normal. */
    public Post withPriority(Priority priority) {
        return new Post(path, body, key, once, ttl, write, agent, args, section, priority);
    }

    private Post alsoNamed(String name, String author, ObjectNode arguments) {
        return new Post(
                path, body, key, once, ttl, name, author, Json.write(arguments.removeNulls()), section, priority);
    }

    private static ObjectNode by(String agent) {
        return Json.object().put(JsonCodec.AUTHOR_FIELD, agent);
    }

    private static ObjectNode under(String thread) {
        return Json.object().put("parent", thread);
    }

    private static String inThread(String thread, String action) {
        return "/thread/" + URLEncoder.encode(thread, UTF_8).replace("+", "%20") + "/" + action;
    }
}
