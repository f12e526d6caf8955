package io.boardpool.coordinator.feed;

import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.Position;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.redis.Key;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A leader that publishes what a test tells it to. Each call returns the feed's position after it. */
public final class TestLeader {
    private final TestBoard board;
    private Node node;
    private Term term;

    public TestLeader(TestBoard board) {
        this.board = board;
        node = board.worker("leader");
        term = node.lead();
    }

    public Node node() {
        return node;
    }

    /** Begins an epoch, which has no baseline yet. */
    public void newEpoch() {
        board.delete(Key.META);
        node = board.worker("leader");
        term = node.lead();
    }

    public Position baseline() {
        return publish(List.of(), true);
    }

    /** Adds threads. */
    public Position add(String... ids) {
        return publish(
                Stream.of(ids)
                        .map(id -> new Item(ItemKind.THREAD, id, "", "ann", "ann", "{}"))
                        .map(item ->
                                new ItemEdit(ChangeType.ADDED, new StoredItem("threads/" + item.id(), item, 0), true))
                        .toList(),
                false);
    }

    public Position publish(List<ItemEdit> edits, boolean baseline) {
        return node.writer
                .publish(term, node.feed.head(), new PublishBatch(edits, Map.of(), baseline))
                .orElseThrow()
                .position();
    }

    /** Drops all but the last entries of the stream. */
    public void trimTo(int length) {
        board.commands().xtrim(board.key(Key.CHANGES), length);
    }
}
