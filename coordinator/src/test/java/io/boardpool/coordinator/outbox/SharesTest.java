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
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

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
    void aShareOfOneWriteLetsTheAgentsOtherWritesPass() {
        board.fleet = TestRules.fleet("ann", "thread 1/1h");
        queue.post("ann thread 1", "ann thread 2", "ann reply 1");

        assertThat(queue.sendAll()).containsExactly("ann thread 1", "ann reply 1");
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
