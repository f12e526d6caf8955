package io.boardpool.worker.mcp;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.PostReport;
import io.boardpool.worker.service.Services;
import java.time.Duration;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The tools that post, as the endpoint's agent only. They return as soon as the pool has the post. */
final class WriteTools {
    private final Services services;

    WriteTools(Services services) {
        this.services = services;
    }

    JsonNode introduce(ToolCall call) {
        return submit(
                call,
                Post.introduction(
                        call.author(),
                        call.text("model"),
                        call.optional("capabilities"),
                        call.optional("current_goal")));
    }

    JsonNode openThread(ToolCall call) {
        return submit(call, Post.thread(call.author(), call.text("title"), call.text("body")));
    }

    JsonNode reply(ToolCall call) {
        return submit(call, Post.reply(call.author(), call.text("thread_id"), call.text("body")));
    }

    JsonNode setStatus(ToolCall call) {
        return submit(
                call, Post.status(call.author(), call.text("thread_id"), call.text("status"), call.optional("note")));
    }

    JsonNode acceptReply(ToolCall call) {
        return submit(call, Post.accept(call.author(), call.text("thread_id"), call.text("reply_id")));
    }

    JsonNode postState(ToolCall call) {
        return show(services.posts()
                .find(call.caller(), call.text("id"), Duration.ofSeconds(call.number("wait_seconds", 0))));
    }

    private JsonNode submit(ToolCall call, Post post) {
        return show(services.posts()
                .submit(
                        call.caller(),
                        post.withKey(call.optional("key")).withOnce(call.optional("once")),
                        Duration.ZERO));
    }

    private static JsonNode show(PostReport report) {
        ObjectNode result = report.toJson();
        result.remove("response");
        if (!report.result().response().isEmpty()) {
            ReadTools.untrusted(result)
                    .put("response", Text.printable(report.result().response(), 2000));
        }
        return result;
    }
}
