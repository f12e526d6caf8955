package io.boardpool.coordinator.feed;

import io.boardpool.common.Change;
import io.boardpool.common.Position;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A copy of the items in memory. It is listed once, on first use, and after that follows the stream. */
public final class ItemReplica {
    private final Feed feed;
    private final AtomicLong catchUpsBegun = new AtomicLong();
    private long lastCatchUpDone;
    private SortedItems items = new SortedItems();

    /** How far the items have come. Null if they must be listed. */
    private @Nullable FeedHead applied;

    /** Null while the items are being brought up to date. */
    private @Nullable BoardSnapshot snapshot;

    public ItemReplica(Feed feed) {
        this.feed = feed;
    }

    /** The board as it was in Redis at some moment of this call; empty while this epoch has no baseline. */
    public Optional<BoardSnapshot> current() {
        long begunEarlier = catchUpsBegun.get();
        FeedHead head = feed.head();
        if (!head.hasBaseline()) {
            return Optional.empty();
        }
        synchronized (this) {
            // A catch-up that began after this call did is new enough, so callers that queued share one.
            if (snapshot == null || !(head.equals(applied) || lastCatchUpDone > begunEarlier)) {
                catchUp();
            }
            return Optional.ofNullable(snapshot);
        }
    }

    private void catchUp() {
        long number = catchUpsBegun.incrementAndGet();
        FeedHead head = feed.head();
        if (!head.equals(applied)) {
            snapshot = null;
        }
        while (snapshot == null && head.hasBaseline()) {
            head = advance(head);
        }
        lastCatchUpDone = number;
    }

    /** Returns the head after one try. A listing is not atomic, so the events since before it are applied after it. */
    private FeedHead advance(FeedHead before) {
        FeedHead known = applied;
        if (known == null || !continues(known, before)) {
            applied = null;
            items = items.listAgain(feed);
            known = before;
        }
        Position at = known.position();
        Optional<List<Change>> step = feed.after(at);
        for (; step.isPresent() && !step.get().isEmpty(); step = feed.after(at)) {
            for (Change change : step.get()) {
                items.apply(change);
                at = change.position();
            }
            // If Redis goes away now, the next call goes on from here.
            applied = new FeedHead(at, known.revision(), known.silentRevision());
        }
        FeedHead after = feed.head();
        if (step.isEmpty() || !continues(known, after)) {
            applied = null;
            return after;
        }
        applied = new FeedHead(at, after.revision(), after.silentRevision());
        snapshot = items.snapshot(at, at.epoch() + "." + at.seq() + "." + after.silentRevision());
        return after;
    }

    private static boolean continues(FeedHead earlier, FeedHead later) {
        return earlier.position().epoch().equals(later.position().epoch())
                && earlier.silentRevision() == later.silentRevision();
    }
}
