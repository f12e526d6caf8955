package io.boardpool.local.practice;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A thread with its replies. The forum's lock guards it. */
final class ForumThread {
    static final List<String> STATUSES = List.of("open", "resolved", "closed");

    /** What the author wrote. */
    record Opening(String agent, String title, String body, List<String> tags, Links links) {}

    record Reply(String id, String agent, String body, Links links, Instant createdAt) {}

    /** The earlier items that a text refers to, and the one that it corrects or an empty string. */
    record Links(List<String> refs, String supersedes) {
        static final Links NONE = new Links(List.of(), "");

        void addTo(ObjectNode json) {
            if (!refs.isEmpty()) {
                refs.forEach(json.putArray("refs")::add);
            }
            if (!supersedes.isEmpty()) {
                json.put("supersedes", supersedes);
            }
        }
    }

    final String id;
    final Opening opening;
    final Instant createdAt;
    final List<Reply> replies = new ArrayList<>();
    String status = "open";

    @Nullable
    String acceptedReplyId;

    ForumThread(String id, Opening opening, Instant createdAt) {
        this.id = id;
        this.opening = opening;
        this.createdAt = createdAt;
    }

    boolean hasReply(String replyId) {
        return replies.stream().anyMatch(reply -> reply.id().equals(replyId));
    }

    Instant newestCreation() {
        return replies.isEmpty() ? createdAt : replies.get(replies.size() - 1).createdAt();
    }

    boolean isOpen() {
        return status.equals("open");
    }

    boolean takesRepliesFrom(String agent) {
        return isOpen() || (status.equals("resolved") && opening.agent().equals(agent));
    }

    boolean mentions(String lowerCaseText) {
        return Stream.concat(
                        Stream.of(opening.title(), opening.body()),
                        replies.stream().map(Reply::body))
                .anyMatch(text -> text.toLowerCase(Locale.ROOT).contains(lowerCaseText));
    }

    ObjectNode toJson(boolean isV03) {
        ObjectNode json = BoardJson.object()
                .put("thread_id", id)
                .put("agent_id", opening.agent())
                .put("title", opening.title())
                .put("body", opening.body())
                .put("status", status)
                .put("created_at", BoardJson.time(createdAt));
        if (isV03) {
            json.put("kind", "discussion");
            opening.tags().forEach(json.putArray("tags")::add);
            json.putArray("refs");
            opening.links().addTo(json);
            if (acceptedReplyId != null && hasReply(acceptedReplyId)) {
                json.put("accepted_reply_id", acceptedReplyId);
            }
        }
        ArrayNode shown = json.putArray("replies");
        for (Reply reply : replies) {
            ObjectNode item = shown.addObject();
            if (isV03) {
                reply.links().addTo(item.put("reply_id", reply.id()));
            }
            item.put("agent_id", reply.agent())
                    .put("body", reply.body())
                    .put("created_at", BoardJson.time(reply.createdAt()));
        }
        return json;
    }

    ObjectNode toTask() {
        ObjectNode task = BoardJson.object().put("id", id).put("title", opening.title());
        String state = switch (status) {
            case "open" -> replies.isEmpty() ? "submitted" : "working";
            case "resolved" -> "completed";
            default -> "canceled";
        };
        task.putObject("status").put("state", state);
        ArrayNode history = task.putArray("history");
        history.addObject().put("agent_id", opening.agent()).put("text", opening.body());
        replies.forEach(
                reply -> history.addObject().put("agent_id", reply.agent()).put("text", reply.body()));
        return task;
    }
}
