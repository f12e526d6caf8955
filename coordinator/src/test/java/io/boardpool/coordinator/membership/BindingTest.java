package io.boardpool.coordinator.membership;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.backoff.BackoffSignal;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.RateLimitConfig;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.status.Inspector;
import io.boardpool.coordinator.status.StatusSummary;
import io.boardpool.testkit.TestRedis;
import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Which board a name belongs to, and the warnings about how workers and names are set up. */
class BindingTest {
    private static final String OTHER = "http://corrected.invalid";

    @AutoClose
    private final TestBoard board = new TestBoard();

    private final Node first = board.worker("first");

    @Test
    void aBoardThatNeverAnsweredGivesWayWithItsHoldsAndItsWorkersStop() {
        first.backoff.record(new BackoffSignal(first.permit(GET), BackoffSignal.Kind.BOARD_DOWN, null, "no such host"));
        Checkpoint checkpoint = first.membership.beat().checkpoint();
        Node corrected = of(OTHER);
        corrected.join(Checkpoint.NONE);

        assertThat(board.hash(Key.META)).containsEntry("board", OTHER);
        corrected.permit(GET);
        assertThatThrownBy(() -> first.budget.tryAcquire(GET)).isInstanceOf(RedisUnavailableException.class);
        assertThatThrownBy(() -> first.join(checkpoint)).isInstanceOf(JoinRefusedException.class);
    }

    @Test
    void anotherPathOnTheSameServerEscapesNeitherItsHoldNorItsPermits() {
        first.finish(first.permit(POST), 404);
        first.finish(first.permit(POST), 404);
        first.backoff.record(
                new BackoffSignal(first.permit(GET), BackoffSignal.Kind.REFUSED, Duration.ofDays(1), "slow down"));
        Node corrected = of(board.url + "/forum");
        corrected.join(Checkpoint.NONE);

        assertThat(corrected.denial(GET).reason()).isEqualTo(Grant.Reason.BACKOFF);
        assertThat(corrected.denial(POST).reason()).isEqualTo(Grant.Reason.BUDGET);
    }

    @Test
    void aBoardThatHasAnsweredStaysBoundAlsoAcrossDataLoss() {
        board.set(Key.META, Map.of("answered", "1"));
        Checkpoint checkpoint = first.membership.beat().checkpoint();
        assertThatThrownBy(() -> of(OTHER).join(Checkpoint.NONE)).isInstanceOf(JoinRefusedException.class);

        board.loseData();
        of(OTHER).join(Checkpoint.NONE);
        first.join(checkpoint);

        assertThat(board.hash(Key.META)).containsEntry("board", board.url);
        assertThat(first.denial(GET).reason()).isEqualTo(Grant.Reason.QUARANTINE);
        assertThatThrownBy(() -> of(OTHER).join(Checkpoint.NONE)).isInstanceOf(JoinRefusedException.class);
    }

    @Test
    void joiningWithoutBindingKeepsTheNamesBoard() {
        assertThat(of(OTHER).membership.joinWithoutBinding(Checkpoint.NONE)).isEqualTo(first.redis.epoch());
        assertThat(board.hash(Key.META)).containsEntry("board", board.url);
    }

    @Test
    void differentLimitsAreNamedForAsLongAsTheyDiffer() {
        first.lead();
        Node second = board.worker("second", new RateLimitConfig(40, 2, Duration.ofMinutes(1), TestBoard.LONG));
        second.membership.beat();
        assertThat(warningOf(first))
                .contains(
                        "different limits",
                        "first has 4 GET and 2 POST per 10m",
                        "second has 40 GET and 2 POST per 60s");

        second.membership.leave();
        assertThat(warningOf(first)).isEmpty();
    }

    @Test
    void aSecondNameForALiveBoardIsNamedAndOneForAnotherOrAStoppedBoardIsNot() {
        try (TestRedis server = TestRedis.start();
                TestBoard live = new TestBoard(server);
                TestBoard stopped = new TestBoard(server, live.url);
                TestBoard unrelated = new TestBoard(server);
                TestBoard secondName = new TestBoard(server, live.url)) {
            Node running = live.worker("running");
            running.lead();
            running.membership.beat();
            Node gone = stopped.worker("gone");
            Node elsewhere = unrelated.worker("elsewhere");
            elsewhere.membership.beat();
            Node late = secondName.worker("late");
            late.lead();

            assertThat(warningOf(late))
                    .contains("budget of its own", running.redis.name())
                    .doesNotContain(gone.redis.name(), elsewhere.redis.name());
            assertThat(warningOf(running)).contains(late.redis.name());
        }
    }

    @Test
    void aUserThatMayNotLookForOtherNamesGetsNoWarning() {
        try (TestRedis server = TestRedis.start();
                TestBoard confined = new TestBoard(server)) {
            server.commands().aclSetuser("default", AclSetuserArgs.Builder.removeCommand(CommandType.SCAN));
            Node only = confined.worker("only");
            only.lead();
            assertThat(warningOf(only)).isEmpty();
        }
    }

    /** One heartbeat finds it, and the next shows it. */
    private static String warningOf(Node leader) {
        leader.membership.beat();
        leader.membership.beat();
        return StatusSummary.of(new Inspector(leader.redis).status().orElseThrow())
                .getOrDefault("warning", "");
    }

    private Node of(String url) {
        return board.newcomer(
                new WorkerIdentity("other", "1.0", url, TestBoard.LONG, false, false), TestBoard.RATE_LIMITS);
    }
}
