package io.boardpool.coordinator.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Position;
import io.boardpool.coordinator.TestPool;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FeedAfterTest {
    @AutoClose
    private final TestPool pool = new TestPool();

    private final TestLeader leader = new TestLeader(pool);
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

    private Optional<List<Long>> seqsAfter(Position position) {
        return feed.after(position)
                .map(changes ->
                        changes.stream().map(change -> change.position().seq()).toList());
    }
}
