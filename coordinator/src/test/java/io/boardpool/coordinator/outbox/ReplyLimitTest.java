package io.boardpool.coordinator.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Limit;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestRules;
import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ReplyLimitTest {
    @AutoClose
    private final TestBoard board = new TestBoard();

    private final TestQueue queue = new TestQueue(board, "write 100/1m");

    {
        queue.replies = new ReplyLimit(new Limit(2, Duration.ofHours(1)));
    }

    @Test
    void itBindsAllAgentsTogetherInEachThreadAndNoOtherWrite() {
        queue.post("ann reply a1", "bob reply a2", "ann reply a3", "cat reply b1", "ann thread a4");

        assertThat(queue.sendAll())
                .containsExactlyInAnyOrder("ann reply a1", "bob reply a2", "cat reply b1", "ann thread a4");
        assertThat(queue.find("ann reply a3").cause()).isEqualTo("loop");
        assertThat(queue.find("ann reply a3").result().reason()).contains("max_replies_per_thread", "2 per 60m");
    }

    @Test
    void aReplyThatWaitsForItsShareOrForReviewKeepsNoOtherOut() {
        board.fleet = new Fleet(
                Map.of("ann", TestRules.agent("write 1/10m"), "eve", TestRules.agent("review")), TestRules.agent());
        queue.post("ann thread 0", "ann reply a1", "ann reply a2", "eve reply a3", "eve reply a4", "bob reply a5");
        assertThat(queue.sendAll()).containsExactly("ann thread 0", "bob reply a5");

        queue.outbox.approve(queue.idOf("eve reply a3"));
        assertThat(queue.sendAll()).containsExactly("eve reply a3");

        assertThat(queue.sendAllAfter(Duration.ofMinutes(11))).isEmpty();
        assertThat(queue.find("ann reply a2").cause()).isEqualTo("loop");
    }

    @Test
    void aReplyCountsInFlightAndKeepsItsPlaceForAnotherAttempt() {
        queue.post("ann reply a1", "bob reply a2", "cat reply a3");
        SendAttempt first = queue.claim().orElseThrow();
        queue.sendOne();
        assertThat(queue.claim()).isEmpty();
        assertThat(queue.find("cat reply a3").cause()).isEqualTo("loop");

        queue.report(first, Kind.RETRY);

        assertThat(queue.sendAll()).containsExactly("ann reply a1");
    }

    @Test
    void aReplyCountsForAWindowAfterItIsSent() {
        queue.post("ann reply a1", "bob reply a2");
        board.clock.advance(Duration.ofHours(2));
        assertThat(queue.sendAll()).hasSize(2);

        board.clock.advance(Duration.ofMinutes(59));
        queue.post("ann reply a4");
        assertThat(queue.sendAllAfter(Duration.ofMinutes(2))).isEmpty();
        queue.post("ann reply a5");
        assertThat(queue.sendAll()).containsExactly("ann reply a5");
    }

    @Test
    void aReplyThatDidNotReachTheThreadGivesItsPlaceBack() {
        queue.post("ann reply a1", "ann reply a2");
        queue.report(queue.claim().orElseThrow(), Kind.FAILED);
        queue.outbox.cancel(queue.idOf("ann reply a2"), "withdrawn");
        queue.post("bob reply a3", "bob reply a4");

        assertThat(queue.sendAll()).hasSize(2);
    }
}
