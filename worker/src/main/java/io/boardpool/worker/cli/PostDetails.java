package io.boardpool.worker.cli;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.PostResult;
import io.boardpool.common.Priority;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.outbox.WriteCall;
import io.boardpool.worker.profile.Section;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** A whole post for a reviewer's terminal, below the thread that it answers. */
final class PostDetails {
    private static final int LATEST_REPLIES = 10;

    private record Field(String name, String text) {}

    private final List<String> lines = new ArrayList<>();

    private PostDetails() {}

    /** {@code post} must have been found whole. */
    static List<String> lines(StoredPost post, Feed feed) {
        PostDetails page = new PostDetails();
        WriteCall call = post.call();
        if (!call.thread().isEmpty()) {
            page.addThread(Section.threadOf(call), feed);
            page.lines.add("");
        }
        page.addFacts(post);
        page.addContent(post);
        return page.lines;
    }

    private void addThread(String id, Feed feed) {
        List<Item> items = ItemLines.readThread(id, feed);
        ofKind(ItemKind.THREAD, items)
                .findFirst()
                .ifPresentOrElse(
                        thread -> lines.addAll(ItemLines.of("Thread " + id, thread)),
                        () -> lines.add("The pool does not have the thread " + VisibleText.of(id) + "."));
        List<Item> replies = ofKind(ItemKind.REPLY, items).toList();
        int leftOut = Math.max(replies.size() - LATEST_REPLIES, 0);
        if (leftOut > 0) {
            lines.add("Only the last " + LATEST_REPLIES + " of " + replies.size() + " replies follow.");
        }
        replies.stream().skip(leftOut).forEach(reply -> lines.addAll(ItemLines.of("Reply", reply)));
    }

    private static Stream<Item> ofKind(ItemKind kind, List<Item> items) {
        return items.stream().filter(item -> item.kind() == kind);
    }

    private void addFacts(StoredPost post) {
        PostResult result = post.result();
        lines.add("Post " + post.id() + ", submitted " + post.submitted());
        addFact("state", result.state().word());
        addFact("review", post.review());
        addFact(
                "priority",
                post.priority() == Priority.NORMAL ? "" : post.priority().word());
        addFact("agent", post.agent());
        addFact("account", post.account().equals(post.agent()) ? "" : post.account());
        addFact("write", post.call().write());
        addFact("section", post.call().section());
        addFact("path", post.path());
        addFact("key", result.key());
        addFact("reason", result.reason());
        addFact("response", result.response());
        addFact("item", result.item());
    }

    private void addFact(String name, String value) {
        if (!value.isEmpty()) {
            lines.add("%-9s %s".formatted(name, VisibleText.of(value)));
        }
    }

    /** An argument is left out only if the body has just its text. */
    private void addContent(StoredPost post) {
        List<Field> body = fieldsOf(post.body());
        List<Field> args = fieldsOf(post.call().args());
        if (body.isEmpty() && args.isEmpty()) {
            lines.add(post.admitted() ? "The pool holds no text of it." : "Its text shows once a worker has taken it.");
        }
        body.forEach(field -> addField("Body", field));
        args.stream()
                .filter(arg -> body.stream().noneMatch(field -> field.text().equals(arg.text())))
                .forEach(arg -> addField("Argument", arg));
    }

    private void addField(String of, Field field) {
        lines.add((of + " " + VisibleText.of(field.name())).stripTrailing() + ":");
        lines.addAll(ItemLines.quoted(field.text()));
    }

    /** Every value of a JSON text, under its JSON pointer. A tree would lose all but one of a name that is repeated. */
    private static List<Field> fieldsOf(String json) {
        if (Json.readOrMissing(json).isMissingNode()) {
            return json.isEmpty() ? List.of() : List.of(new Field("", json));
        }
        List<Field> fields = new ArrayList<>();
        try (JsonParser parser = Json.MAPPER.createParser(json)) {
            boolean justOpened = false;
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token.isScalarValue() || (token.isStructEnd() && justOpened)) {
                    String text =
                            token.isScalarValue() ? parser.getString() : token == JsonToken.END_ARRAY ? "[]" : "{}";
                    fields.add(
                            new Field(parser.streamReadContext().pathAsPointer().toString(), text));
                }
                justOpened = token.isStructStart();
            }
        }
        return fields;
    }
}
