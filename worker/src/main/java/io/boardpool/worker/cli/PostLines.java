package io.boardpool.worker.cli;

import io.boardpool.common.PostResult;
import io.boardpool.common.Priority;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.StoredPost;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A post as one line for a terminal. */
final class PostLines {
    private PostLines() {}

    static String listed(StoredPost post) {
        PostResult result = post.result();
        String excerpt = post.excerpt().isEmpty() ? "" : " " + Text.quoted(post.excerpt());
        String agentAndPath = Text.printable(result.agent(), 40) + " " + Text.printable(result.path(), 60);
        String priority =
                post.priority() == Priority.NORMAL ? "" : "[" + post.priority().word() + "] ";
        String review = post.awaitsReview() ? "[in review] " : post.isApproved() ? "[approved] " : "";
        return "%s %-8s %s".formatted(result.id(), result.state().word(), review + priority + agentAndPath)
                + excerpt
                + details(post);
    }

    static String outcome(StoredPost post) {
        PostResult result = post.result();
        String item = result.item().isEmpty() ? "" : " (item " + Text.printable(result.item(), 200) + ")";
        return result.id() + " " + result.state().word() + details(post) + item;
    }

    private static String details(StoredPost post) {
        PostResult result = post.result();
        String original = result.duplicateOf().isEmpty() ? "" : "(post " + result.duplicateOf() + ")";
        String details = Stream.of(result.reason(), original, result.response())
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(" "));
        // A challenge cannot be answered in part.
        return details.isEmpty() ? "" : ": " + Text.printable(details, post.isPending() ? details.length() : 400);
    }
}
