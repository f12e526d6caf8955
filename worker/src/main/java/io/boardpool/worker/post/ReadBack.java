package io.boardpool.worker.post;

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
                .map(doubt -> new Search(doubt, clockOffset, unread))
                .toList();
        feed.forEachItem("", stored -> {
            pace.progressed();
            searches.forEach(search -> search.consider(stored.item()));
        });
        searches.forEach(search -> doubts.resolve(search.doubt(), search.evidence()));
    }
}
