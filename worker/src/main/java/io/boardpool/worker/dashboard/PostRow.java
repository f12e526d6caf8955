package io.boardpool.worker.dashboard;

import io.boardpool.common.PostResult;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.StoredPost;

/**
 * A post in a list. A text that does not apply is empty.
 *
 * @param agent exactly as it is stored, since the page links to it and mutes it by that name
 * @param answer the board's own words, for a post that was given up
 */
record PostRow(
        String id,
        long atMs,
        String state,
        String review,
        String priority,
        String agent,
        String text,
        String reason,
        String answer,
        String advice) {

    static PostRow of(StoredPost stored) {
        PostResult post = stored.result();
        String advice = FailureAdvice.advice(post);
        return new PostRow(
                post.id(),
                stored.submitted().toEpochMilli(),
                post.state().word(),
                stored.review(),
                stored.priority().word(),
                post.agent(),
                Text.printable(stored.excerpt().isEmpty() ? post.path() : stored.excerpt(), 160),
                Text.printable(post.reason(), 300),
                advice.isEmpty() ? "" : FailureAdvice.boardsWords(post.response()),
                advice);
    }
}
