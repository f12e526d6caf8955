package io.boardpool.worker.mcp;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.worker.post.Write;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.PostService;
import java.time.Duration;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The tools that post, as the endpoint's agent only. They return as soon as the pool has the post. */
record WriteTools(PostService posts) {

    JsonNode introduce(ToolCall call) {
        String goal = call.optional("current_goal");
        return submit(call, Post.introduction(call.author(), call.text("model"), call.optional("capabilities"), goal));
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

    /** What is not an argument of the write is one of the post's own fields. */
    JsonNode named(Write write, ToolCall call) {
        ObjectNode args = Json.object();
        ObjectNode own = Json.object();
        call.arguments()
                .forEachEntry((name, value) -> (write.arguments().containsKey(name) ? args : own).set(name, value));
        ToolCall rest = new ToolCall(call.caller(), call.agent(), own);
        return submit(
                rest, JsonCodec.namedPost(write.name(), call.author(), args).withSection(rest.optional("section")));
    }

    JsonNode postState(ToolCall call) {
        return show(posts.await(call.caller(), call.text("id"), Duration.ofSeconds(call.number("wait_seconds", 0))));
    }

    private JsonNode submit(ToolCall call, Post post) {
        Post keyed = post.withKey(call.optional("key"))
                .withOnce(call.optional("once"))
                .withPriority(
                        ApiException.parsing(422, "priority is ", () -> JsonCodec.priority(call.text("priority"))));
        return show(posts.submit(call.caller(), keyed, Duration.ZERO));
    }

    /** Leaves out the text of a post under review, which the model wrote itself and which has no bound that suits a result. */
    private JsonNode show(StoredPost stored) {
        ObjectNode result = posts.describe(stored).without(List.of("response", "body", "args"));
        if (stored.awaitsReview()) {
            result.put("advice", Json.text(Tool.CATALOGUE, "review_advice"));
        } else if (result.hasNonNull("not_before")) {
            result.put("advice", Json.text(Tool.CATALOGUE, "share_advice"));
        }
        String response = stored.result().response();
        if (!response.isEmpty()) {
            // A challenge cannot be answered in part.
            ShownItems.untrusted(result)
                    .put("response", stored.isPending() ? response : Text.printable(response, 2000));
        }
        return result;
    }
}
