package io.boardpool.coordinator.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestRules;
import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.TestRedis;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PriorityTest {
    private static final Duration COOLDOWN = Duration.ofSeconds(61);

    @AutoClose
    private final TestBoard board = new TestBoard();

    @Test
    void higherPrioritiesGoFirstAndAgentsTakeTurnsWithinEach() {
        TestQueue queue = new TestQueue(board, "write 100/1m");
        queue.post(
                "ann thread 1 bulk",
                "ann thread 2",
                "ann thread 3 urgent",
                "ann reply 4 urgent",
                "bob thread 1 bulk",
                "bob thread 2 urgent",
                "bob reply 3");

        assertThat(queue.sendAll())
                .containsExactly(
                        "ann thread 3 urgent",
                        "bob thread 2 urgent",
                        "ann reply 4 urgent",
                        "ann thread 2",
                        "bob reply 3",
                        "ann thread 1 bulk",
                        "bob thread 1 bulk");
        assertThat(board.commands()
                        .exists(board.key(Key.TURNS), board.key(Key.TURNS_URGENT), board.key(Key.TURNS_BULK)))
                .isZero();
    }

    /** The limit that binds is the board's, an account's, a write's, or the agent's own. */
    @ParameterizedTest
    @ValueSource(strings = {"write 1/1m", "write 1/1m each", "thread 1/1m", "share"})
    void underAnyLimitUrgentPostsGetMostPermitsAndNoPriorityStarves(String limit) {
        boolean share = limit.equals("share");
        board.fleet = share ? TestRules.fleet("ann", "write 1/1m") : Fleet.NONE;
        TestQueue queue = new TestQueue(board, "write 100/1m", share ? "write 100/1m" : limit);
        for (int n = 0; n < 30; n++) {
            queue.post(
                    "ann thread " + n + " bulk",
                    (share ? "ann" : "bob") + " thread " + n + " normal",
                    "ann thread " + n + " urgent");
        }

        String sent = String.join(
                "",
                Stream.generate(() -> queue.sendAllAfter(COOLDOWN))
                        .limit(36)
                        .flatMap(List::stream)
                        .map(name -> name.split(" ", -1)[3].substring(0, 1))
                        .toList());

        // The first post goes before anybody waits in a lane, so a lane counts its passes from the second.
        assertThat(sent).hasSize(36).startsWith("uuuu").doesNotContainPattern("[^n]{6}|[^b]{12}");
        assertThat(sent.replace("u", "")).hasSizeLessThanOrEqualTo(10);
    }

    @Test
    void anAgentThatIsAlwaysSendingUrgentPostsKeepsItsTurnForTheOthers() {
        TestQueue queue = new TestQueue(board, "write 100/1m");
        queue.post("ann thread 1 bulk", "bob thread 1 bulk", "bob thread 2 bulk");
        IntStream.range(0, 12).forEach(n -> queue.post("ann reply " + n + " urgent"));

        assertThat(queue.sendAll().get(9)).isEqualTo("ann thread 1 bulk");
    }

    @Test
    void anAgentHasOnePostInFlightAndOthersPassIt() {
        TestQueue queue = new TestQueue(board, "write 100/1m");
        queue.post("ann thread 1 bulk", "ann thread 2", "ann thread 3 urgent", "bob thread 1 bulk");
        SendAttempt urgent = queue.claim().orElseThrow();

        assertThat(queue.sendAll()).containsExactly("bob thread 1 bulk");
        queue.report(urgent, Kind.SENT);
        assertThat(queue.sendAll()).containsExactly("ann thread 2", "ann thread 1 bulk");
    }

    @ParameterizedTest
    @ValueSource(strings = {"write 8/1m", "write 8/1m each", "thread 8/1m"})
    void lowerPrioritiesLeaveThePermitsThatASendingAgentNeedsNext(String limit) {
        TestQueue queue = new TestQueue(board, "write 100/1m", limit);
        IntStream.range(0, 8).forEach(n -> queue.post("agent" + n + " thread 0 bulk"));
        IntStream.range(0, 6).forEach(n -> queue.post("ann thread " + n + " urgent"));
        SendAttempt first = queue.claim().orElseThrow();

        assertThat(queue.sendAll()).containsExactly("agent0 thread 0 bulk", "agent1 thread 0 bulk");
        queue.report(first, Kind.SENT);
        assertThat(queue.sendAll()).hasSize(5).allMatch(name -> name.endsWith("urgent"));
    }

    @Test
    void aSendingAgentWithAnyBacklogStarvesNoLowerPriority() {
        TestQueue queue = new TestQueue(board, "write 20/1m");
        queue.post("bob thread 0 bulk");
        IntStream.range(0, 40).forEach(n -> queue.post("ann thread " + n + " urgent"));
        List<String> between = new ArrayList<>();

        for (int n = 0; n < 9; n++) {
            assertThat(between).isEmpty();
            SendAttempt urgent = queue.claim().orElseThrow();
            between.addAll(queue.sendAll());
            queue.report(urgent, Kind.SENT);
        }

        assertThat(between).containsExactly("bob thread 0 bulk");
    }

    @Test
    void theAnswerToAChallengeGoesBeforeUrgentPosts() {
        TestQueue queue = new TestQueue(board, "write 1/1m each");
        queue.post("ann thread 1 urgent", "bob thread 1 urgent");
        queue.sendAll();
        queue.post("ann verify 1");

        assertThat(queue.sendAllAfter(COOLDOWN)).containsExactly("ann verify 1");
    }

    /** Release 0.1.0 keeps only {@code turns}. */
    @Test
    void anAgentThatIsOnlyInTheTurnsOfTheFirstReleaseIsServed() {
        TestQueue queue = new TestQueue(board, "write 100/1m");
        queue.post("ann thread 1 bulk", "ann thread 2 urgent");
        board.delete(Key.TURNS_URGENT);
        board.delete(Key.TURNS_BULK);

        assertThat(queue.sendAllAfter(Duration.ofMinutes(6)))
                .containsExactly("ann thread 2 urgent", "ann thread 1 bulk");
    }

    @Test
    void aClaimCostsTheSameWhateverTheBacklog() {
        try (TestRedis server = TestRedis.start();
                TestBoard own = new TestBoard(server)) {
            own.fleet = new Fleet(Map.of(), TestRules.agent("write 100/1m"));
            TestQueue queue = new TestQueue(own, "write 100/1m");
            queue.post("ann thread 0", "agent0 thread 0 bulk", "ann thread 1 urgent", "ann thread 2 urgent");
            queue.sendOne();
            // So that both sends include the checks that run once a second.
            own.clock.advance(Duration.ofSeconds(2));
            long withFew = TestRules.commandsOf(server, queue::sendOne);
            IntStream.range(1, 1000)
                    .forEach(n -> queue.post("agent" + n % 300 + " thread " + n + (n % 2 == 0 ? " bulk" : "")));
            queue.post("ann thread 3 urgent");
            own.clock.advance(Duration.ofSeconds(2));

            assertThat(TestRules.commandsOf(server, queue::sendOne)).isLessThanOrEqualTo(withFew + 10);
        }
    }
}
