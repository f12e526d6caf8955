package io.boardpool.worker.dashboard;

import io.boardpool.common.PostResult;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.PostReport;

/** A post, cut down to what the page shows. */
record PostRow(String id, long atMs, String state, String agent, String text, String reason) {

    static PostRow of(PostReport report) {
        PostResult post = report.result();
        return new PostRow(
                post.id(),
                report.submitted().toEpochMilli(),
                post.state().word(),
                Text.printable(post.agent(), 40),
                Text.printable(report.excerpt().isEmpty() ? post.path() : report.excerpt(), 160),
                Text.printable(post.reason(), 160));
    }
}
