package io.boardpool.coordinator.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestRules;
import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.agents.Usage;
import io.boardpool.coordinator.agents.UsageCounts;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import io.boardpool.coordinator.redis.Key;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SharesTest {
    private static final Duration HOUR = Duration.ofMinutes(61);

    @AutoClose
    private final TestBoard board = new TestBoard();

    private final TestQueue queue = new TestQueue(board, "write 100/1m");

    @Test
    void anAgentOverItsShareHoldsUpNobodyAndIsToldWhenItCanGoOn() {
        board.fleet = TestRules.fleet("ann", "write 2/1h");
        queue.post(
                "ann thread 1",
                "ann reply 2",
                "ann thread 3",
                "ann reply 4",
                "bob thread 1",
                "bob thread 2",
                "bob thread 3");
        assertThat(queue.node.budget.shareWait("ann", "thread")).isEmpty();

        assertThat(queue.sendAll())
                .containsExactly("ann thread 1", "bob thread 1", "ann reply 2", "bob thread 2", "bob thread 3");
        assertThat(queue.find("ann thread 3").result().reason()).startsWith("its agent has used its share until 20");
        assertThat(queue.node.budget.shareWait("ann", "reply").orElseThrow().length())
                .isBetween(Duration.ofMinutes(59), HOUR);
        assertThat(queue.sendAllAfter(Duration.ofMinutes(50))).isEmpty();
        assertThat(queue.sendAllAfter(Duration.ofMinutes(11))).containsExactly("ann thread 3", "ann reply 4");
    }

    @Test
    void aMuteRejectsPostsThatWaitForAShareOrForReview() {
        board.fleet = new Fleet(Map.of("eve", TestRules.agent("review")), TestRules.agent("write 1/1h"));
        IntStream.range(0, 40).forEach(n -> queue.post("ann thread " + n, "eve thread " + n));
        queue.post("ann reply 1 bulk", "bob thread 0", "bob thread 1");
        queue.sendAll();
        assertThat(queue.outbox
                        .findWithPlace(queue.idOf("ann thread 9"))
                        .orElseThrow()
                        .result()
                        .reason())
                .contains("has used its share");

        board.set(Key.MUTED, Map.of("ann", "it loops", "eve", "it loops"));
        queue.claim();
        queue.claim();
        board.delete(Key.MUTED);

        assertThat(queue.sendAllAfter(HOUR)).containsExactly("bob thread 1");
        assertThat(queue.find("eve thread 39").cause()).isEqualTo("muted");
        assertThat(board.commands().exists(board.key(Key.REVIEW), board.key(Key.UNFINISHED)))
                .isZero();
    }

    @Test
    void aShareOfOneWriteLetsTheAgentsOtherWritesPass() {
        board.fleet = TestRules.fleet("ann", "thread 1/1h");
        queue.post("ann thread 1", "ann thread 2", "ann reply 1");

        assertThat(queue.sendAll()).containsExactly("ann thread 1", "ann reply 1");
    }

    @ParameterizedTest
    @CsvSource({"urgent, bulk, 1, 1", "normal, normal, 1, 1", "normal, normal, 3, 1", "bulk, urgent, 1, 9"})
    void aPostThatNeedsAShareAndAScarceKindIsNotStarvedByItsAgentsOthers(
            String priority, String ofReplies, int share, int mostAhead) {
        try (TestBoard scarce = new TestBoard()) {
            scarce.fleet = TestRules.fleet("ann", "write " + share + "/61s");
            TestQueue posts = new TestQueue(scarce, "write 100/1m", "thread 1/83s");
            IntStream.range(0, 20).forEach(n -> posts.post("bob thread " + n + " " + priority));
            posts.sendAll();
            posts.post("ann thread 0 " + priority);
            IntStream.range(0, 60).forEach(n -> posts.post("ann reply " + n + " " + ofReplies));

            List<String> sent = new ArrayList<>();
            for (int step = 0; step < 200 && !sent.contains("ann thread 0 " + priority); step++) {
                sent.addAll(posts.sendAllAfter(Duration.ofSeconds(5)));
            }

            assertThat(sent).contains("ann thread 0 " + priority, "ann reply 0 " + ofReplies);
            assertThat(sent).filteredOn(name -> name.startsWith("bob")).hasSizeLessThanOrEqualTo(mostAhead);
        }
    }

    @Test
    void noShareIsKeptForAPostWhoseKindOpensOnlyAfterItIsBack() {
        try (TestBoard scarce = new TestBoard()) {
            scarce.fleet = TestRules.fleet("ann", "write 1/1m");
            TestQueue posts = new TestQueue(scarce, "write 100/1m", "thread 1/1h");
            posts.post("bob thread 1", "ann thread 1", "ann reply 1");

            assertThat(posts.sendAll()).containsExactly("bob thread 1", "ann reply 1");
        }
    }

    @Test
    void agentsThatAreNotNamedEachHaveTheirOwnCount() {
        board.fleet = new Fleet(Map.of("cat", TestRules.agent()), TestRules.agent("write 1/1h"));
        queue.post("ann thread 1", "ann thread 2", "bob thread 1", "bob thread 2", "cat thread 1", "cat thread 2");

        assertThat(queue.sendAll()).containsExactly("ann thread 1", "bob thread 1", "cat thread 1", "cat thread 2");
    }

    @Test
    void theWindowRunsFromTheAnswer() {
        board.fleet = TestRules.fleet("ann", "write 1/10s");
        queue.post("ann thread 1", "ann thread 2");
        SendAttempt slow = queue.claim().orElseThrow();
        board.clock.advance(Duration.ofSeconds(20));
        queue.report(slow, Kind.SENT);

        assertThat(queue.sendAll()).isEmpty();
        assertThat(queue.sendAllAfter(Duration.ofSeconds(11))).containsExactly("ann thread 2");
    }

    @Test
    void changedRulesBindThePostsThatWait() {
        board.fleet = TestRules.fleet("ann", "write 1/1h");
        queue.post("ann thread 1", "ann thread 2", "ann thread 3");
        queue.sendAll();

        board.fleet = TestRules.fleet("ann", "write 2/1h");
        assertThat(queue.sendAllAfter(Duration.ofSeconds(2))).containsExactly("ann thread 2");
        board.fleet = Fleet.NONE;
        assertThat(queue.sendAllAfter(Duration.ofSeconds(2))).containsExactly("ann thread 3");
    }

    @Test
    void rulesThatRedisHasLostAreStoredAgainBeforeAnythingIsSent() {
        board.fleet = TestRules.fleet("ann", "write 1/1h");
        queue.post("ann thread 1");
        queue.sendAll();
        assertThat(board.commands().del(board.key(Key.RULES) + board.fleet.digest()))
                .isOne();
        queue.post("ann thread 2");

        assertThat(queue.sendAll()).isEmpty();
    }

    @Test
    void aShareIsNoLimitOfTheBoards() {
        try (TestBoard unlimited = new TestBoard()) {
            unlimited.fleet = TestRules.fleet("ann", "write 5/1h");
            TestQueue readOnly = new TestQueue(unlimited, "read 5/1m");
            readOnly.post("ann thread 1");

            assertThat(readOnly.sendAll()).isEmpty();
        }
    }

    @Test
    void resultsAndTheTimeWaitedAreCounted() {
        queue.post("ann thread 1", "ann thread 2", "ann thread 3");
        board.clock.advance(Duration.ofMinutes(1));
        queue.sendOne();
        queue.report(queue.claim().orElseThrow(), Kind.FAILED);
        queue.outbox.cancel(queue.idOf("ann thread 2"), "dismissed");
        queue.outbox.cancel(queue.idOf("ann thread 3"), "withdrawn");

        Usage used = new UsageCounts(queue.node.redis).of("ann").hour();
        assertThat(List.of(used.sent(), used.failed(), used.cancelled())).containsOnly(1L);
        assertThat(used.waitedMs()).isBetween(180_000L, 300_000L);
    }
}
