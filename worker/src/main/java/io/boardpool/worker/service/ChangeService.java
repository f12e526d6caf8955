package io.boardpool.worker.service;

import io.boardpool.common.Change;
import io.boardpool.common.Position;
import io.boardpool.common.internal.Ticker;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** The long poll on the change stream. */
public record ChangeService(ChangeHub hub, WaiterLimit waiters, ReadQueue reads, Ticker ticker) {

    /** A filter may have to pass over the whole stream. After this long, the caller gets the cursor that was reached. */
    private static final Duration LONGEST_SEARCH = Duration.ofSeconds(10);

    /**
     * Fills a page as soon as there is a change that passes the filter, or else returns when the wait is over.
     *
     * @param cursor empty for "from now on"
     * @return the cursor to go on from, which also lies past the changes that the filter left out
     */
    public String await(
            Caller caller, String cursor, Predicate<Change> filter, Duration wait, PageSink<EncodedChange> page) {
        Progress progress =
                new Progress(cursor.isEmpty() ? hub.feed.head().position() : Cursor.parse(cursor), filter, page);
        collect(progress, hub::fetch);
        if (!progress.found && !wait.isZero()) {
            hub.awaitNews(waiters, caller, wait, () -> collect(progress, hub::after), found -> found);
        }
        return Cursor.of(progress.at);
    }

    /** Each step queues anew, so that a long search delays no other caller. Returns whether the page has a change. */
    private boolean collect(Progress progress, Function<Position, List<EncodedChange>> source) {
        Ticker.Deadline deadline = ticker.after(LONGEST_SEARCH);
        boolean more = true;
        while (more && !deadline.hasPassed()) {
            more = reads.inTurn(() -> progress.take(source.apply(progress.at)));
        }
        return progress.found;
    }

    /** How far one call has come. */
    private static final class Progress {
        private final Predicate<Change> filter;
        private final PageSink<EncodedChange> page;
        private Position at;
        private boolean found;

        Progress(Position from, Predicate<Change> filter, PageSink<EncodedChange> page) {
            this.at = from;
            this.filter = filter;
            this.page = page;
        }

        /** Returns whether to read another step. */
        boolean take(List<EncodedChange> step) {
            for (EncodedChange event : step) {
                if (filter.test(event.change())) {
                    if (!page.offer(event)) {
                        return false;
                    }
                    found = true;
                }
                at = event.change().position();
                if (page.isFull()) {
                    return false;
                }
            }
            return !step.isEmpty();
        }
    }
}
