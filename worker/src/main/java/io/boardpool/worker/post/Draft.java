package io.boardpool.worker.post;

import io.boardpool.common.ItemKind;
import io.boardpool.common.Priority;
import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.CheckedPost;
import io.boardpool.coordinator.outbox.CheckedPost.Handling;
import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.coordinator.outbox.OnDoubt;
import io.boardpool.coordinator.outbox.WriteCall;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/**
 * A well-formed post, from which follows what is stored with it.
 *
 * @param post as it would go out if its agent signed it
 */
record Draft(WriteCall call, FilledPost post) {
    /** Without the query, which may hold a whole text. */
    String path() {
        return Text.printable(post.target().split("\\?", -1)[0], 1024);
    }

    /** Where paths are taken, as release 0.1.0 makes it. Elsewhere an id counts alike as a number and as text. */
    String digest() {
        if (post.profile().paths().isPresent()) {
            return Digests.of(post.target(), StrictJson.canonical(post.json()));
        }
        ObjectNode args = Json.object();
        post.args()
                .forEachEntry((name, value) ->
                        args.set(name, value.isNumber() ? StringNode.valueOf(value.asString()) : value));
        return Digests.of(call.write(), call.section(), StrictJson.canonical(args));
    }

    /** Those that follow from what it writes. */
    Map<Mark, String> marks() {
        String agent = post.account();
        boolean creates = post.write().flatMap(write -> write.spec().creates()).isPresent();
        return post.profile()
                .paths()
                .map(paths -> paths.marks().of(call.write(), agent, post.target(), post.json()))
                .orElseGet(() -> creates ? Map.of(Mark.TEXT, Digests.of(agent, digest())) : Map.of());
    }

    String excerpt() {
        JsonNode args = post.args();
        Stream<JsonNode> values = post.profile()
                .paths()
                .map(paths -> paths.excerptFields().stream().map(post.json()::path))
                .orElseGet(() -> Stream.concat(
                        Stream.of(args.path(Argument.TITLE), args.path(Argument.TEXT)), args.valueStream()));
        return values.map(value -> Text.printable(Json.text(value), CheckedPost.EXCERPT))
                .filter(text -> !text.isEmpty())
                .findFirst()
                .orElse("");
    }

    Handling handling(Priority priority) {
        String shared = post.profile().board().account();
        return post.write()
                .map(write -> new Handling(
                        write.spec().first(),
                        write.onDoubt(),
                        content(write),
                        write.issuesSecret(),
                        shared,
                        write.spec().first() ? Priority.NORMAL : priority,
                        write.spec().isReply() ? post.section().idOf(call.thread()) : "",
                        write.spec().makes(ItemKind.THREAD)))
                .orElse(new Handling(false, OnDoubt.LOOK, "", false, shared, priority, "", false));
    }

    private String content(Write write) {
        return write.collection()
                .map(collection -> Digests.of(
                        collection.kind().collection(),
                        call.section(),
                        collection.fields().parent().isPresent()
                                        || collection.under().isPresent()
                                ? call.thread()
                                : "",
                        PostTexts.of(post, write, collection).digest()))
                .orElse("");
    }
}
