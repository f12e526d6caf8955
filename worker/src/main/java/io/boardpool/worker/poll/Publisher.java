package io.boardpool.worker.poll;

import static java.util.Objects.requireNonNull;

import io.boardpool.common.ChangeType;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.feed.FeedHead;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.feed.ItemEdit;
import io.boardpool.coordinator.feed.PublishBatch;
import io.boardpool.worker.loop.RepeatingTask;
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
    private final RepeatingTask task;
    private ItemIndex index = new ItemIndex();
    private @Nullable FeedHead head;

    public Publisher(Feed feed, FeedWriter writer, RepeatingTask task) {
        this.feed = feed;
        this.writer = writer;
        this.task = task;
    }

    /** Loads the index from Redis, unless nothing was published since this worker last had it. */
    void catchUp() {
        FeedHead current = feed.head();
        if (!current.equals(head) || current.revision() == 0) {
            forget();
            feed.forEachItem("", stored -> {
                task.progressed();
                index.put(stored);
            });
            head = current;
        }
    }

    void forget() {
        head = null;
        index = new ItemIndex();
    }

    BoardDiff compare(MalformedRecords malformed) {
        return new BoardDiff(
                index,
                field -> {
                    task.progressed();
                    return feed.items(List.of(field)).stream().findFirst();
                },
                malformed);
    }

    List<ItemEdit> removals(List<String> fields) {
        return feed.items(fields).stream()
                .map(stored -> new ItemEdit(ChangeType.REMOVED, stored, true))
                .toList();
    }

    /**
     * Before the baseline, edits are stored without events.
     *
     * @param first written with the first edits, if there are any
     * @param notes given the items with the edits applied; written with the last batch, and so only once all are in
     * @param whole whether the items now stand for the whole board, which is what a baseline announces
     */
    void publish(
            Term term, List<ItemEdit> edits, PollUpdate first, Function<ItemIndex, PollUpdate> notes, boolean whole) {
        FeedHead at = requireNonNull(head);
        boolean loading = !at.hasBaseline();
        List<ItemEdit> shown = loading
                ? edits.stream()
                        .map(edit -> new ItemEdit(edit.type(), edit.stored(), false))
                        .toList()
                : edits;
        // The index runs ahead of Redis from here, so it must be loaded again if a batch fails.
        head = null;
        for (ItemEdit edit : edits) {
            task.progressed();
            index.apply(edit);
        }
        // Between the first batch and the last, the items belong to neither the old validators nor the new.
        first.clear(PollField.VALIDATORS);
        for (PublishBatch batch :
                PublishBatch.split(shown, first.fields(), notes.apply(index).fields(), loading && whole)) {
            task.progressed();
            at = writer.publish(term, at, batch).orElseThrow(OvertakenException::new);
        }
        head = at;
    }
}
