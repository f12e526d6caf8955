package io.boardpool.worker.dashboard;

import io.boardpool.common.Item;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.feed.BoardSnapshot;
import io.boardpool.coordinator.feed.BoardSnapshot.Entry;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.outbox.WriteCall;
import io.boardpool.worker.profile.Section;
import io.boardpool.worker.service.Services;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a post would send, and the thread that it answers. Nothing of the post is cut or replaced.
 *
 * @param facts where it goes, and as whom
 * @param fields its arguments, and each field of its body that is not just one of those
 * @param withheld why there are no fields, or empty
 * @param parent the id of its thread among the items, or empty
 * @param thread null if the pool has no copy of it
 */
record WholePost(
        PostRow post,
        List<Named> facts,
        List<Named> fields,
        String withheld,
        String parent,
        @Nullable Conversation thread) {
    private static final int MOST_REPLIES = 50;
    private static final int LONGEST_OPENING = 65_536;
    private static final int LONGEST_REPLY = 8192;

    /** A value that is not a string is given as JSON, since a browser would round its numbers. */
    record Named(String name, String value) {}

    /** {@code earlier} replies come before these. */
    record Conversation(ShownItem opening, int earlier, List<ShownItem> replies) {}

    /** {@code cut} characters of the text are left out. */
    record ShownItem(String id, String agent, String status, String title, String text, int cut) {
        static ShownItem of(Item item, int longest) {
            String text = item.text();
            int length = text.codePointCount(0, text.length());
            int kept = Math.min(length, longest);
            return new ShownItem(
                    Text.printable(item.id(), 80),
                    Text.printable(item.agent(), 128),
                    Text.printable(item.status(), 20),
                    Text.printable(item.title(), 1000),
                    text.substring(0, text.offsetByCodePoints(0, kept)),
                    length - kept);
        }
    }

    /** Without {@code showsContent}, it has no more of the post than a list has. */
    static WholePost of(Services services, StoredPost stored, boolean showsContent) {
        if (!showsContent) {
            return new WholePost(
                    PostRow.of(stored),
                    List.of(),
                    List.of(),
                    "Its whole text is shown only to whoever has signed in.",
                    "",
                    null);
        }
        WriteCall call = stored.call();
        String parent = Section.threadOf(call);
        String notBefore = Json.text(services.posts().describe(stored), "not_before");
        List<Named> facts = Stream.of(
                        new Named("Id", stored.id()),
                        new Named("Write", call.write()),
                        new Named("Route", stored.path()),
                        new Named("Section", call.section()),
                        new Named("Account", stored.account().equals(stored.agent()) ? "" : stored.account()),
                        new Named("Key", stored.result().key()),
                        new Named("Priority", stored.priority().word()),
                        new Named("Share", notBefore.isEmpty() ? "" : "used up until " + notBefore))
                .filter(fact -> !fact.value().isEmpty())
                .toList();
        boolean isUnread = !stored.admitted();
        return new WholePost(
                PostRow.of(stored),
                facts,
                fieldsOf(call.args(), stored.body()),
                isUnread ? "Its text shows once a worker has taken it from the inbox." : "",
                parent,
                parent.isEmpty()
                        ? null
                        : services.items()
                                .replica()
                                .current()
                                .flatMap(board -> conversation(board, parent))
                                .orElse(null));
    }

    static List<Named> fieldsOf(String args, String body) {
        List<Named> arguments = split("arguments", args);
        List<Named> fields = new ArrayList<>(arguments);
        for (Named field : split("body", body)) {
            if (arguments.isEmpty()) {
                fields.add(field);
            } else if (arguments.stream().noneMatch(argument -> argument.value().equals(field.value()))) {
                fields.add(new Named(field.name() + " (added by the profile)", field.value()));
            }
        }
        return fields;
    }

    private static List<Named> split(String name, String json) {
        return Json.readObject(json)
                .map(object -> object.propertyStream()
                        .map(field -> new Named(
                                field.getKey(),
                                field.getValue().isString()
                                        ? field.getValue().asString()
                                        : Json.write(field.getValue())))
                        .toList())
                .orElse(json.isEmpty() ? List.of() : List.of(new Named(name, json)));
    }

    private static Optional<Conversation> conversation(BoardSnapshot board, String id) {
        List<Entry> replies = board.repliesTo(id);
        int earlier = Math.max(0, replies.size() - MOST_REPLIES);
        return board.thread(id)
                .map(opening -> new Conversation(
                        ShownItem.of(opening, LONGEST_OPENING),
                        earlier,
                        replies.stream()
                                .skip(earlier)
                                .map(reply -> ShownItem.of(reply.item(), LONGEST_REPLY))
                                .toList()));
    }
}
