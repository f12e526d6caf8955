package io.boardpool.coordinator.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.Position;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FeedAfterTest {
    @AutoClose
    private final TestBoard board = new TestBoard();

    private final TestLeader leader = new TestLeader(board);
    private final Feed feed = leader.node().feed;
    private final Position start = leader.baseline();

    @Test
    void theEventsComeInOrderAndInBoundedSteps() {
        Position head =
                leader.add(IntStream.range(0, 202).mapToObj(n -> "t" + n).toArray(String[]::new));

        assertThat(seqsAfter(start).orElseThrow()).hasSize(200).startsWith(2L).isSorted();
        assertThat(seqsAfter(feed.after(start).orElseThrow().get(199).position()))
                .contains(List.of(202L, 203L));
        assertThat(seqsAfter(head)).contains(List.of());
    }

    @Test
    void onlyAMissingNextEventIsAGap() {
        Position first = leader.add("a");
        Position head = leader.add("b");
        leader.trimTo(1);
        assertThat(seqsAfter(start)).isEmpty();
        assertThat(seqsAfter(first)).contains(List.of(3L));

        leader.trimTo(0);
        assertThat(seqsAfter(first)).isEmpty();
        assertThat(seqsAfter(head)).contains(List.of());
    }

    @Test
    void aPositionOfAnotherEpochOrBeyondTheHeadIsAGap() {
        assertThat(seqsAfter(new Position(start.epoch(), 9, start.streamId()))).isEmpty();
        leader.newEpoch();
        assertThat(seqsAfter(start)).isEmpty();
        leader.baseline();
        assertThat(seqsAfter(start)).isEmpty();
    }

    @Test
    void seqZeroStandsBeforeThePresentBaseline() {
        leader.add("old", "older");
        leader.newEpoch();
        Position loading = feed.head().position();
        assertThat(seqsAfter(loading)).contains(List.of());

        leader.baseline();
        leader.add("new");
        assertThat(seqsAfter(loading)).contains(List.of(1L, 2L));
    }

    @Test
    void longEventsComeInStepsThatAreBoundedInBytes() {
        leader.publish(longReplies(100), false);

        assertThat(feed.after(start, 1).orElseThrow()).hasSize(1);
        // An event has its 20 kB of text twice: by itself, and in its data.
        assertThat(feed.after(start, 100_000).orElseThrow()).hasSize(3);
        assertThat(feed.after(start).orElseThrow()).hasSizeBetween(5, 8);
        try (RedisConnection connection = leader.node().redis.connections().open()) {
            List<Change> step = feed.awaitAfter(connection, start.streamId());
            assertThat(step).hasSizeBetween(5, 8);
            assertThat(step.get(step.size() - 1).position().seq()).isEqualTo(1 + step.size());
        }
    }

    @Test
    void longItemsAreScannedInStepsThatAreBoundedInBytes() {
        leader.publish(longReplies(150), false);
        List<StoredItem> all = new ArrayList<>();
        feed.forEachItem(all::add);
        List<StoredItem> firstStep = new ArrayList<>();
        feed.forEachItem(stored -> {
            board.delete(Key.ITEMS);
            firstStep.add(stored);
        });

        assertThat(Set.copyOf(all)).hasSize(150);
        assertThat(firstStep).hasSizeBetween(10, 35);
    }

    @Test
    void pastAGapComesTheOldestEventThatIsLeft() {
        leader.add("a", "b", "c");
        Position head = leader.add("d");
        leader.trimTo(2);
        assertThat(seqsAfter(feed.pastGap(start))).contains(List.of(4L, 5L));
        leader.trimTo(1);
        assertThat(seqsAfter(feed.pastGap(start))).contains(List.of(5L));
        leader.trimTo(0);
        assertThat(feed.pastGap(start)).isEqualTo(head);

        leader.add("of the old epoch");
        leader.newEpoch();
        leader.baseline();
        leader.add("new");
        assertThat(seqsAfter(feed.pastGap(head))).contains(List.of(1L, 2L));
    }

    @Test
    void aPositionIsFoundByItsAge() {
        leader.add("a");
        board.clock.advance(Duration.ofSeconds(1));

        assertThat(feed.positionAgo(Duration.ZERO)).isEqualTo(feed.head().position());
        assertThat(seqsAfter(feed.positionAgo(Duration.ofHours(1)))).contains(List.of(1L, 2L));
    }

    /** Each is 20,000 bytes of text. */
    private static List<ItemEdit> longReplies(int count) {
        String data = "{\"body\":\"" + "я".repeat(10_000) + "\"}";
        return IntStream.range(0, count)
                .mapToObj(
                        n -> new StoredItem("replies/" + n, new Item(ItemKind.REPLY, "r" + n, "t", "a", "b", data), n))
                .map(stored -> new ItemEdit(ChangeType.ADDED, stored, true))
                .toList();
    }

    private Optional<List<Long>> seqsAfter(Position position) {
        return feed.after(position)
                .map(changes ->
                        changes.stream().map(change -> change.position().seq()).toList());
    }
}
