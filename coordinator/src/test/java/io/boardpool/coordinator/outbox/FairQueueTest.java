package io.boardpool.coordinator.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.TestRules;
import io.boardpool.coordinator.budget.PublishedRulesStore;
import io.boardpool.coordinator.membership.Checkpoint;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import io.boardpool.coordinator.outbox.PostClaims.Claim;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.TestRedis;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A post is named "AGENT WRITE NUMBER". Agents without a secret post as {@code bot}, and {@code verify} goes first. */
class FairQueueTest {
    private static final Duration COOLDOWN = Duration.ofMinutes(31);

    @AutoClose
    private final TestBoard board = new TestBoard();

    @Test
    void aCooldownHoldsUpNeitherOtherAccountsNorOtherKindsAndEachKindKeepsItsOrder() {
        Queue queue = new Queue(board, "write 100/1m", "thread 1/30m each");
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
        Queue queue = new Queue(board, "write 1/30m each");
        queue.post("ann thread 1", "ann reply 1", "ann thread 2", "bob reply 1", "bob reply 2", "bob thread 1");
        assertThat(Stream.generate(() -> queue.sendAllAfter(COOLDOWN)).limit(6).flatMap(List::stream))
                .containsExactly(
                        "ann thread 1", "bob reply 1", "ann reply 1", "bob reply 2", "ann thread 2", "bob thread 1");
    }

    @Test
    void agentsOfOneAccountTakeTurnsAtItsCooldownAlsoWithNewcomersAndOtherWrites() {
        Queue queue = new Queue(board, "write 100/1m", "thread 1/30m each");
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
        Queue queue = new Queue(board, "thread 1/2m", "thread 5/1m each");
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
        Queue queue = new Queue(board, "write 100/1m", "thread 1/30m each");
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
        Queue queue = new Queue(board, "write 100/1m", "thread 1/30m each");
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
        Queue queue = new Queue(board, "write 100/1m");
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
        Queue queue = new Queue(board, "write 1/1m each", "thread 1/30m each");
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
        Queue queue = new Queue(board, "write 100/1m", "verify 1/30m");
        queue.post("ann verify 1", "ann verify 2", "bob reply 1", "ann reply 1");
        assertThat(queue.sendAll()).containsExactly("ann verify 1", "bob reply 1", "ann reply 1");
    }

    @Test
    void aHeldAccountWaitsAsideAndGoesOnOnceTheHoldIsDeleted() {
        Queue queue = new Queue(board, "write 100/1m each");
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
        Queue queue = new Queue(board, "thread 1/30m", "reply 1/1m");
        queue.post("ann thread 1", "ann thread 2", "ann reply 1", "ann reply 2", "ann reply 3", "ann unlimited 1");
        queue.sendAll();
        new Outbox(queue.node.redis).cancel(queue.idOf("ann reply 2"), "a test");
        assertThat(queue.sendAllAfter(Duration.ofSeconds(61))).containsExactly("ann reply 3");
        assertThat(queue.sendAllAfter(COOLDOWN)).containsExactly("ann thread 2");
    }

    @Test
    void aPostIsSignedByItsAgentIfThePoolHasItsSecretAndElseByThePoolsAccount() {
        Queue queue = new Queue(board, "write 100/1m");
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
        Queue queue = new Queue(board, "write 100/1m");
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
            Queue queue = new Queue(own, "write 100/1m", "thread 1/1m each");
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

    private static final class Queue {
        private final TestBoard board;
        private final Node node;
        private final PostClaims claims;
        private final Map<String, String> names = new HashMap<>();

        Queue(TestBoard board, String... rules) {
            this.board = board;
            node = board.worker("worker", TestRules.of(rules));
            node.membership.beat();
            new PublishedRulesStore(node.redis).publish(Map.of(), "for a test");
            claims = new PostClaims(node.redis, node.budget, TestBoard.POLICY, "worker");
        }

        void post(String... posts) {
            for (String name : posts) {
                String[] words = name.split(" ", -1);
                String id = new Outbox(node.redis).submit(Post.thread(words[0], "Title", "text"));
                CheckedPost.Handling handling =
                        new CheckedPost.Handling(words[1].equals("verify"), OnDoubt.LOOK, "", false, "bot");
                CheckedPost post = new CheckedPost(
                        words[0],
                        "/",
                        "{}",
                        "",
                        OutboxSteps.DAY,
                        "",
                        name,
                        Map.of(),
                        new WriteCall(words[1], "{}", "", ""),
                        handling);
                assertThat(new Inbox(node.redis).admit(id, post, new Inbox.Bounds(100, 10_000)))
                        .isTrue();
                names.put(id, name);
                nextMillisecond();
            }
        }

        String idOf(String name) {
            return names.keySet().stream()
                    .filter(id -> names.get(id).equals(name))
                    .findFirst()
                    .orElseThrow();
        }

        /** A claim looks at a bounded number of agents, so this asks again while any is due. */
        Optional<SendAttempt> claim() {
            for (int pass = 0; pass < 100; pass++) {
                Claim claim = claims.tryClaim(false);
                if (claim instanceof Claim.Granted granted) {
                    return Optional.of(granted.attempt());
                }
                if (!(claim instanceof Claim.Denied denied)
                        || denied.denial().estimate().toMillis() > 1) {
                    return Optional.empty();
                }
            }
            throw new AssertionError("The claims never came to rest");
        }

        void report(SendAttempt attempt, Kind kind) {
            nextMillisecond();
            node.finish(attempt.permit(), 200);
            assertThat(claims.record(
                            attempt, new AttemptResult(kind, 200, "{}", "", true), true, new RawResponse("", "")))
                    .isTrue();
        }

        List<String> sendAll() {
            List<String> sent = new ArrayList<>();
            for (Optional<SendAttempt> next = claim(); next.isPresent(); next = claim()) {
                report(next.get(), Kind.SENT);
                sent.add(names.get(next.get().post().id()));
            }
            return sent;
        }

        List<String> sendAllAfter(Duration time) {
            board.clock.advance(time);
            return sendAll();
        }

        /** Turns within one millisecond go by name. Moving the clock would visit every key. */
        private void nextMillisecond() {
            long nowMs = board.nowMs();
            while (board.nowMs() == nowMs) {
                Thread.onSpinWait();
            }
        }
    }
}
