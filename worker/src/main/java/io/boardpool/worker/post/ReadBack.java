package io.boardpool.worker.post;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.Position;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.outbox.PostsInDoubt;
import io.boardpool.worker.loop.RepeatingTask;
import io.boardpool.worker.poll.UnstoredRecords;
import java.time.Duration;
import java.util.List;

/** Settles posts in doubt by looking for them in the board as last read. */
public final class ReadBack {
    private final PostsInDoubt doubts;
    private final Feed feed;
    private final RepeatingTask task;

    public ReadBack(WriteProfile profile, PostsInDoubt doubts, Feed feed, RepeatingTask task) {
        this.doubts = doubts;
        this.feed = feed;
        this.task = task;
    }

    /** {@code clockOffset} is how far the board's clock is ahead of Redis's, at the least. */
    public void settleSome(Duration clockOffset) {
        List<UnstoredRecords> unread = UnstoredRecords.in(feed.notes());
        List<ReadBackMatcher> searches = doubts.ready().stream()
                .map(doubt -> new ReadBackMatcher(
                        doubt, clockOffset, unread, item -> wasAddedSince(doubt.submittedMs(), item)))
                .toList();
        feed.forEachItem("", stored -> {
            task.progressed();
            searches.forEach(search -> search.consider(stored.item()));
        });
        searches.forEach(search -> doubts.resolve(search.doubt(), search.evidence()));
    }

    private boolean wasAddedSince(long sinceMs, Item item) {
        Position at =
                feed.positionAgo(Duration.ofMillis(Math.max(0, feed.notes().number("now") - sinceMs)));
        while (true) {
            task.progressed();
            List<Change> step = feed.after(at).orElse(List.of());
            if (step.isEmpty()) {
                return false;
            }
            if (step.stream().anyMatch(change -> adds(change, item))) {
                return true;
            }
            at = step.get(step.size() - 1).position();
        }
    }

    private static boolean adds(Change change, Item item) {
        Item added = change.item();
        return change.type() == ChangeType.ADDED
                && added != null
                && added.kind() == item.kind()
                && added.id().equals(item.id());
    }
}
