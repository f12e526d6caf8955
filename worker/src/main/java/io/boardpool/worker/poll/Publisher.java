package io.boardpool.worker.poll;

import static java.util.Objects.requireNonNull;

import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.Position;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.feed.FeedHead;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.feed.ItemEdit;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.feed.PublishBatch;
import io.boardpool.coordinator.feed.StoredItem;
import io.boardpool.worker.loop.RepeatingTask;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
            ItemIndex index = new ItemIndex(profile.indexEntry());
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

    Position position() {
        return requireNonNull(loaded).head().position();
    }

    BoardDiff newDiff(PollState section) {
        return new BoardDiff(
                requireNonNull(loaded).index(), section.section(), this::find, UnstoredRecords.in(section.copy()));
    }

    /** All that a read can publish before it has seen every page. */
    List<ItemEdit> takeEdits(BoardDiff diff) {
        List<ItemEdit> edits = new ArrayList<>(diff.takeEdits());
        feed.items(diff.takeRemovedReplies())
                .forEach(stored -> edits.add(new ItemEdit(ChangeType.REMOVED, stored, true)));
        return edits;
    }

    /** The items under these fields that have had no event since then. None if that is not known. */
    List<StoredItem> untouchedSince(Position from, List<String> fields) {
        Set<String> touched = new HashSet<>();
        boolean known = fields.isEmpty()
                || from.seq() == 0
                || feed.forEachAfter(from, change -> {
                    task.progressed();
                    Item item = change.item();
                    if (item != null && change.type() != ChangeType.REMOVED) {
                        touched.add(ItemIndex.field(item.kind(), item.id()));
                    }
                });
        return feed.items(known ? fields : List.of()).stream()
                .filter(stored -> !touched.contains(
                        ItemIndex.field(stored.item().kind(), stored.item().id())))
                .toList();
    }

    /** Removes, without events, the items of all sections but these. */
    void keepOnly(PollState board, Set<String> sections) {
        List<ItemEdit> edits = new ArrayList<>();
        feed.forEachItem(stored -> {
            task.progressed();
            if (!sections.contains(stored.item().section())) {
                edits.add(new ItemEdit(ChangeType.REMOVED, stored, false));
            }
        });
        publish(board, edits, new PollUpdate(), items -> new PollUpdate(), false);
    }

    void publishBaseline(PollState board, PollUpdate update) {
        publish(board, List.of(), new PollUpdate(), items -> update, true);
    }

    /**
     * Until their section is loaded, edits are stored without events. The updates are to the section's own fields.
     *
     * @param first written with the first edits, if there are any
     * @param last given the items with the edits applied; written with the last batch, and so only once all are stored
     * @param baseline whether to end with that event
     */
    void publish(
            PollState state,
            List<ItemEdit> edits,
            PollUpdate first,
            Function<ItemIndex, PollUpdate> last,
            boolean baseline) {
        ItemIndex index = requireNonNull(loaded).index();
        FeedHead head = loaded.head();
        List<ItemEdit> written = state.isLoaded()
                ? edits
                : edits.stream().map(ItemEdit::unannounced).toList();
        // The index is ahead of Redis from here, so it must be loaded again if a batch fails.
        forget();
        for (ItemEdit edit : edits) {
            task.progressed();
            index.apply(edit);
        }
        // Between the first batch and the last, the items match neither the old validators nor the new.
        Map<String, String> withFirst =
                first.add(state.copy().setValidators("")).in(state.section()).fields();
        Map<String, String> withLast = last.apply(index).in(state.section()).fields();
        for (PublishBatch batch : PublishBatch.split(written, withFirst, withLast, baseline)) {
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
