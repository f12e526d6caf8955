package io.boardpool.worker.poll;

import static java.util.Objects.requireNonNull;

import io.boardpool.common.ChangeType;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.feed.FeedHead;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.feed.ItemEdit;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.feed.PublishBatch;
import io.boardpool.coordinator.feed.StoredCopy;
import io.boardpool.coordinator.feed.StoredItem;
import io.boardpool.worker.loop.RepeatingTask;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Publishes edits in batches, and keeps the leader's index in step with the stored items. */
public final class Publisher {
    /** The feed is not where this leader left it, for instance after a batch whose reply was lost. */
    static final class ConflictException extends RuntimeException {}

    /** An index that matches the stored items as long as the feed is at that head. */
    private record Loaded(ItemIndex index, FeedHead head) {}

    private final Feed feed;
    private final FeedWriter writer;
    private final RepeatingTask task;
    private @Nullable Loaded loaded;

    public Publisher(Feed feed, FeedWriter writer, RepeatingTask task) {
        this.feed = feed;
        this.writer = writer;
        this.task = task;
    }

    /** Loads the index from Redis, unless nothing was published since this worker last had it. */
    void catchUp(ReadProfile profile) {
        FeedHead head = feed.head();
        if (loaded == null || !loaded.head().equals(head) || head.revision() == 0) {
            forget();
            ItemIndex index = new ItemIndex(profile);
            feed.forEachItem(stored -> {
                task.progressed();
                index.put(stored);
            });
            loaded = new Loaded(index, head);
        }
    }

    void forget() {
        loaded = null;
    }

    BoardDiff newDiff(StoredCopy copy) {
        return new BoardDiff(requireNonNull(loaded).index(), this::find, UnstoredRecords.in(copy));
    }

    List<ItemEdit> removals(List<String> fields) {
        return feed.items(fields).stream()
                .map(stored -> new ItemEdit(ChangeType.REMOVED, stored, true))
                .toList();
    }

    /** Publishes edits that do not end a read. */
    void publishPart(PollState state, List<ItemEdit> edits, PollUpdate first) {
        publish(state, edits, first, items -> new PollUpdate(), false);
    }

    /**
     * Before the baseline, edits are stored without events.
     *
     * @param first written with the first edits, if there are any
     * @param last given the items with the edits applied; written with the last batch, and so only once all are stored
     * @param whole whether the items now cover the whole board, which is what a baseline announces
     */
    void publish(
            PollState state,
            List<ItemEdit> edits,
            PollUpdate first,
            Function<ItemIndex, PollUpdate> last,
            boolean whole) {
        ItemIndex index = requireNonNull(loaded).index();
        FeedHead head = loaded.head();
        boolean silent = !head.hasBaseline();
        List<ItemEdit> written =
                silent ? edits.stream().map(ItemEdit::unannounced).toList() : edits;
        // The index is ahead of Redis from here, so it must be loaded again if a batch fails.
        forget();
        for (ItemEdit edit : edits) {
            task.progressed();
            index.apply(edit);
        }
        // Between the first batch and the last, the items match neither the old validators nor the new.
        first.add(state.copy().setValidators(""));
        for (PublishBatch batch :
                PublishBatch.split(written, first.fields(), last.apply(index).fields(), silent && whole)) {
            task.progressed();
            head = writer.publish(state.term(), head, batch).orElseThrow(ConflictException::new);
        }
        loaded = new Loaded(index, head);
    }

    private Optional<StoredItem> find(String field) {
        task.progressed();
        return feed.items(List.of(field)).stream().findFirst();
    }
}
