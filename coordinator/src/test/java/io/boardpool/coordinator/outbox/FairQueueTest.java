package io.boardpool.coordinator.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestRules;
import io.boardpool.coordinator.membership.Checkpoint;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import io.boardpool.coordinator.outbox.PostClaims.Claim;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.TestRedis;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FairQueueTest {
    private static final Duration COOLDOWN = Duration.ofMinutes(31);

    @AutoClose
    private final TestBoard board = new TestBoard();

    @Test
    void aCooldownHoldsUpNeitherOtherAccountsNorOtherKindsAndEachKindKeepsItsOrder() {
        TestQueue queue = new TestQueue(board, "write 100/1m", "thread 1/30m each");
        board.set(Key.SECRETS, Map.of("ann", "ann's", "bob", "bob's"));
        queue.post("ann thread 1", "ann thread 2", "ann reply 1", "ann thread 3", "ann reply 2", "bob thread 1");

        assertThat(queue.sendAll()).containsExactly("ann thread 1", "bob thread 1", "ann reply 1", "ann reply 2");
        assertThat(queue.sendAllAfter(COOLDOWN)).containsExactly("ann thread 2");
        assertThat(queue.sendAllAfter(COOLDOWN)).containsExactly("ann thread 3");
        assertThat(queue.sendAllAfter(COOLDOWN)).isEmpty();
        assertThat(board.commands().keys(board.key(Key.KINDS) + "*")).isEmpty();
        assertThat(queue.claims.tryClaim(false)).isInstanceOf(Claim.Idle.class);
    }

    @Test
    void underLimitsOnAllWritesAgentsAlternateAndKeepTheirWholeOrder() {
        TestQueue queue = new TestQueue(board, "write 1/30m each");
        queue.post("ann thread 1", "ann reply 1", "ann thread 2", "bob reply 1", "bob reply 2", "bob thread 1");
        assertThat(Stream.generate(() -> queue.sendAllAfter(COOLDOWN)).limit(6).flatMap(List::stream))
                .containsExactly(
                        "ann thread 1", "bob reply 1", "ann reply 1", "bob reply 2", "ann thread 2", "bob thread 1");
    }

    @Test
    void agentsOfOneAccountTakeTurnsAtItsCooldownAlsoWithNewcomersAndOtherWrites() {
        TestQueue queue = new TestQueue(board, "write 100/1m", "thread 1/30m each");
        queue.post("zed thread 1", "zed thread 2", "max thread 1", "max thread 2", "bob thread 1");
        assertThat(queue.sendAll()).containsExactly("zed thread 1");
        queue.post("max reply 1");
        assertThat(queue.sendAll()).containsExactly("max reply 1");
        queue.post("ann thread 1");
        assertThat(Stream.generate(() -> queue.sendAllAfter(COOLDOWN)).limit(5).flatMap(List::stream))
                .containsExactly("max thread 1", "bob thread 1", "zed thread 2", "ann thread 1", "max thread 2");
    }

    @Test
    void manyAccountsTakeTurnsAtACooldownThatTheyShare() {
        TestQueue queue = new TestQueue(board, "thread 1/2m", "thread 5/1m each");
        List<String> expected = new ArrayList<>();
        for (int n = 40; n > 10; n--) {
            board.set(Key.SECRETS, Map.of("agent" + n, "secret"));
            queue.post("agent" + n + " thread 1", "agent" + n + " thread 2");
            expected.add("agent" + n + " thread 1");
        }
        assertThat(Stream.generate(() -> queue.sendAllAfter(Duration.ofSeconds(121)))
                        .limit(30)
                        .flatMap(List::stream))
                .isEqualTo(expected);
    }

    @Test
    void anAgentThatIsSendingAnotherKindDoesNotMissItsTurn() {
        TestQueue queue = new TestQueue(board, "write 100/1m", "thread 1/30m each");
        queue.post("cat thread 1", "ann thread 1", "bob thread 1");
        queue.sendAll();
        board.clock.advance(Duration.ofMinutes(30).minusSeconds(20));
        queue.post("ann reply 1");
        SendAttempt reply = queue.claim().orElseThrow();

        assertThat(queue.sendAllAfter(Duration.ofSeconds(21))).isEmpty();
        queue.report(reply, Kind.SENT);
        assertThat(queue.sendAll()).containsExactly("ann thread 1");
    }

    @Test
    void aPostThatOvertookIsStillItsAgentsOnlyOneInFlightOrInDoubt() {
        TestQueue queue = new TestQueue(board, "write 100/1m", "thread 1/30m each");
        queue.post("ann thread 1", "ann thread 2");
        queue.sendAll();
        queue.post("ann reply 1");
        SendAttempt reply = queue.claim().orElseThrow();
        queue.post("ann reply 2", "bob thread 1");
        assertThat(queue.sendAll()).isEmpty();

        queue.report(reply, Kind.DOUBT);
        assertThat(queue.sendAllAfter(COOLDOWN)).containsExactly("bob thread 1");
        queue.report(reply, Kind.SENT);
        assertThat(queue.sendAll()).containsExactly("ann reply 2");
    }

    @Test
    void aFirstPostWaitsForOneInFlightAndPassesOneInDoubt() {
        TestQueue queue = new TestQueue(board, "write 100/1m");
        queue.post("ann reply 1", "bob reply 1");
        SendAttempt anns = queue.claim().orElseThrow();
        assertThat(queue.claim()).isPresent();
        queue.post("ann reply 2", "ann verify 1", "ann verify 2", "bob reply 2", "bob verify 1");
        assertThat(queue.sendAll()).isEmpty();

        queue.report(anns, Kind.DOUBT);
        assertThat(queue.sendAll()).containsExactly("ann verify 1", "ann verify 2");
        assertThat(queue.sendAllAfter(COOLDOWN)).containsExactly("bob verify 1");
        queue.report(anns, Kind.SENT);
        assertThat(queue.sendAll()).containsExactly("ann reply 2");
    }

    @Test
    void aFirstPostGoesAheadOfItsAccountsQueueAndOfItsAgentsCooldown() {
        TestQueue queue = new TestQueue(board, "write 1/1m each", "thread 1/30m each");
        queue.post("ann thread 1", "ann thread 2", "bob reply 1", "cat reply 1");
        assertThat(queue.sendAll()).containsExactly("ann thread 1");
        queue.post("ann verify 1", "ann verify 2");
        assertThat(queue.sendAll()).isEmpty();

        assertThat(Stream.generate(() -> queue.sendAllAfter(Duration.ofSeconds(61)))
                        .limit(5)
                        .flatMap(List::stream))
                .containsExactly("ann verify 1", "ann verify 2", "bob reply 1", "cat reply 1");
    }

    @Test
    void aFirstPostThatMustWaitGivesItsAgentsOtherPostsNoHeadStart() {
        TestQueue queue = new TestQueue(board, "write 100/1m", "verify 1/30m");
        queue.post("ann verify 1", "ann verify 2", "bob reply 1", "ann reply 1");
        assertThat(queue.sendAll()).containsExactly("ann verify 1", "bob reply 1", "ann reply 1");
    }

    @Test
    void aHeldAccountWaitsAsideAndGoesOnOnceTheHoldIsDeleted() {
        TestQueue queue = new TestQueue(board, "write 100/1m each");
        board.set(Key.SECRETS, Map.of("ann", "ann's"));
        String hold = board.key(Key.HOLD) + "write:ann";
        board.commands().hset(hold, "until_ms", Long.toString(board.nowMs() + 3_600_000));
        queue.post("ann thread 1", "bob thread 1");
        assertThat(queue.sendAll()).containsExactly("bob thread 1");

        board.commands().del(hold);
        assertThat(queue.sendAllAfter(Duration.ofSeconds(2))).containsExactly("ann thread 1");
    }

    @Test
    void aCancelledPostLeavesItsKindToTheNext() {
        TestQueue queue = new TestQueue(board, "thread 1/30m", "reply 1/1m");
        queue.post("ann thread 1", "ann thread 2", "ann reply 1", "ann reply 2", "ann reply 3", "ann unlimited 1");
        queue.sendAll();
        new Outbox(queue.node.redis).cancel(queue.idOf("ann reply 2"), "a test");
        assertThat(queue.sendAllAfter(Duration.ofSeconds(61))).containsExactly("ann reply 3");
        assertThat(queue.sendAllAfter(COOLDOWN)).containsExactly("ann thread 2");
    }

    @Test
    void aPostIsSignedByItsAgentIfThePoolHasItsSecretAndElseByThePoolsAccount() {
        TestQueue queue = new TestQueue(board, "write 100/1m");
        board.set(Key.SECRETS, Map.of("ann", "ann's", "bot", "bot's"));
        queue.post("ann thread 1", "bob thread 1", "cat reply 1");
        board.commands().hset(board.key(Key.HANDOFF) + queue.idOf("cat reply 1"), "secret", "cat's");

        assertThat(Stream.generate(() -> queue.claim().orElseThrow())
                        .limit(3)
                        .map(attempt -> attempt.account() + " " + attempt.secret() + " "
                                + attempt.permit().write()))
                .containsExactly("ann ann's thread", "bot bot's thread", "cat cat's reply");
        assertThat(board.commands().smembers(board.key(Key.AGENTS))).contains("ann", "bot", "cat");
    }

    @Test
    void aPostThatDataLossPutsInDoubtHasAnAccount() {
        TestQueue queue = new TestQueue(board, "write 100/1m");
        queue.post("bob thread 1");
        board.set(Key.META, Map.of("run_id", "another server"));
        queue.node.join(Checkpoint.NONE);
        assertThat(board.commands().hgetall(board.key(Key.POST) + queue.idOf("bob thread 1")))
                .containsEntry("state", "doubt")
                .containsEntry("account", "bot");
    }

    @Test
    void claimsStayCheapWhileAThousandAgentsWaitForOneCooldown() {
        try (TestRedis server = TestRedis.start();
                TestBoard own = new TestBoard(server)) {
            TestQueue queue = new TestQueue(own, "write 100/1m", "thread 1/1m each");
            for (int n = 0; n < 1100; n++) {
                queue.post("agent" + n % 1000 + " thread " + n);
            }
            assertThat(queue.sendAll()).hasSize(1);
            assertThat(TestRules.commandsOf(server, queue::claim)).isLessThan(100);

            own.clock.advance(Duration.ofSeconds(61));
            assertThat(TestRules.commandsOf(
                            server, () -> assertThat(queue.sendAll()).containsExactly("agent1 thread 1")))
                    .isLessThan(1000);
        }
    }
}
