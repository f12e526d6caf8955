package io.boardpool.worker.post;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.Position;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.outbox.Doubts;
import io.boardpool.worker.loop.Pace;
import io.boardpool.worker.poll.Unread;
import java.time.Duration;
import java.util.List;

/** Settles posts in doubt by looking for them in the board as last read. */
public final class ReadBack {
    private final Doubts doubts;
    private final Feed feed;
    private final Pace pace;

    public ReadBack(Doubts doubts, Feed feed, Pace pace) {
        this.doubts = doubts;
        this.feed = feed;
        this.pace = pace;
    }

    /** {@code clockOffset} is how far the board's clock is ahead of Redis's, at the least. */
    public void settleSome(Duration clockOffset) {
        List<Unread> unread = Unread.in(feed.notes());
        List<Search> searches = doubts.ready().stream()
                .map(doubt -> new Search(doubt, clockOffset, unread, item -> wasAddedSince(doubt.submittedMs(), item)))
                .toList();
        feed.forEachItem("", stored -> {
            pace.progressed();
            searches.forEach(search -> search.consider(stored.item()));
        });
        searches.forEach(search -> doubts.resolve(search.doubt(), search.evidence()));
    }

    private boolean wasAddedSince(long sinceMs, Item item) {
        Position at =
                feed.positionAgo(Duration.ofMillis(Math.max(0, feed.notes().number("now") - sinceMs)));
        while (true) {
            pace.progressed();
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
