package io.boardpool.worker.poll;

import static java.util.Objects.requireNonNull;

import io.boardpool.common.ChangeType;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.feed.Batch;
import io.boardpool.coordinator.feed.Edit;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.feed.Head;
import io.boardpool.worker.loop.Pace;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Publishes edits in batches, and keeps the leader's index in step with the stored items. */
public final class Publisher {
    /** The feed is not where this leader left it, for instance after a batch whose answer was lost. */
    static final class OvertakenException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final Feed feed;
    private final FeedWriter writer;
    private final Pace pace;
    private Index index = new Index();
    private @Nullable Head head;

    public Publisher(Feed feed, FeedWriter writer, Pace pace) {
        this.feed = feed;
        this.writer = writer;
        this.pace = pace;
    }

    /** Loads the index from Redis, unless nothing was published since this worker last had it. */
    void catchUp() {
        Head current = feed.head();
        if (!current.equals(head) || current.revision() == 0) {
            forget();
            feed.forEachItem("", stored -> {
                pace.progressed();
                index.put(stored);
            });
            head = current;
        }
    }

    void forget() {
        head = null;
        index = new Index();
    }

    Comparison compare(Oddities oddities) {
        return new Comparison(
                index,
                field -> {
                    pace.progressed();
                    return feed.items(List.of(field)).stream().findFirst();
                },
                oddities);
    }

    List<Edit> removals(List<String> fields) {
        return feed.items(fields).stream()
                .map(stored -> new Edit(ChangeType.REMOVED, stored, true))
                .toList();
    }

    /**
     * Before the baseline, edits are stored without events.
     *
     * @param first written with the first edits, if there are any
     * @param notes given the items with the edits applied; written with the last batch, and so only once all are in
     * @param whole whether the items now stand for the whole board, which is what a baseline announces
     */
    void publish(Term term, List<Edit> edits, Notes first, Function<Index, Notes> notes, boolean whole) {
        Head at = requireNonNull(head);
        boolean loading = !at.hasBaseline();
        List<Edit> shown = loading
                ? edits.stream()
                        .map(edit -> new Edit(edit.type(), edit.stored(), false))
                        .toList()
                : edits;
        // The index runs ahead of Redis from here, so it must be loaded again if a batch fails.
        head = null;
        for (Edit edit : edits) {
            pace.progressed();
            index.apply(edit);
        }
        // Between the first batch and the last, the items belong to neither the old validators nor the new.
        first.clear(Note.VALIDATORS);
        for (Batch batch : Batch.split(shown, first.fields(), notes.apply(index).fields(), loading && whole)) {
            pace.progressed();
            at = writer.publish(term, at, batch).orElseThrow(OvertakenException::new);
        }
        head = at;
    }
}
