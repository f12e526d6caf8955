package io.boardpool.coordinator.backoff;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.budget.RateLimitConfig;
import io.boardpool.coordinator.redis.Key;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BackoffTest {
    private static final RateLimitConfig ROOMY = new RateLimitConfig(100, 100, TestBoard.LONG, TestBoard.LONG);
    private static final Duration BASE = TestBoard.POLICY.base();

    @AutoClose
    private final TestBoard board = new TestBoard();

    private final Node ann = board.worker("ann", ROOMY);

    @Test
    void theWaitDoublesUpToTheCap() {
        int attempts = 0;
        for (int times : new int[] {1, 2, 4, 5, 5}) {
            assertHeldFor(BASE.multipliedBy(times), ann.permit(GET), null);
            assertThat(board.hash(Key.BACKOFF_GET)).containsEntry("attempts", "" + ++attempts);
            waitOutTheHolds();
        }
    }

    @Test
    void jitterOnlyAddsAndAtMostAFifth() {
        BackoffPolicy policy = new BackoffPolicy(Duration.ofSeconds(1), Duration.ofMinutes(15), 8);
        for (int failures = 1; failures < 200; failures++) {
            long plainMs = failures > 10 ? 900_000 : 1000L << (failures - 1);
            assertThat(policy.after(failures).toMillis()).isBetween(plainMs, plainMs * 6 / 5);
        }
    }

    @Test
    void theBoardsWaitIsNotCutToTheCap() {
        assertHeldFor(Duration.ofDays(2), ann.permit(GET), Duration.ofDays(2));
    }

    @Test
    void theBoardsWaitWinsOverALongerBackoff() {
        assertHeldFor(Duration.ofMinutes(1), ann.permit(GET), Duration.ofMinutes(1));
    }

    @Test
    void neitherALaterAnswerNorASuccessShortensAHold() {
        List<Permit> inFlight = List.of(ann.permit(GET), ann.permit(GET), ann.permit(GET));
        record(inFlight.get(0), BackoffSignal.Kind.REFUSED, Duration.ofDays(1));
        long until = untilMs();

        record(inFlight.get(1), BackoffSignal.Kind.REFUSED, Duration.ofSeconds(1));
        ann.finish(inFlight.get(2), 200);
        ann.backoff.restore(List.of(new Hold(GET, 1, board.nowMs() + 60_000, "from disk", "")));

        assertThat(untilMs()).isEqualTo(until);
        assertThat(board.hash(Key.BACKOFF_GET)).containsEntry("attempts", "1").containsEntry("reason", "why");
    }

    @Test
    void failuresInFlightTogetherCountOnce() {
        List<Permit> inFlight = List.of(ann.permit(GET), ann.permit(GET), ann.permit(POST));
        inFlight.forEach(permit -> record(permit, BackoffSignal.Kind.BOARD_DOWN, null));

        assertThat(board.hash(Key.BACKOFF_GET)).containsEntry("attempts", "1");
        assertThat(board.hash(Key.BACKOFF_POST)).containsEntry("attempts", "1");
    }

    @Test
    void aFailureThatDoesNotCountStillBringsItsLongerWait() {
        Permit second = ann.permit(GET);
        record(ann.permit(GET), BackoffSignal.Kind.REFUSED, null);
        assertHeldFor(Duration.ofDays(1), second, Duration.ofDays(1));
    }

    @Test
    void a429HoldsItsOwnMethodForEveryWorker() {
        Node bob = board.worker("bob", ROOMY);
        record(ann.permit(POST), BackoffSignal.Kind.REFUSED, null);
        bob.finish(bob.permit(GET), 200);

        assertThat(bob.denial(POST).reason()).isEqualTo(Grant.Reason.BACKOFF);
        assertThat(board.hash(Key.BACKOFF_POST)).containsEntry("attempts", "1");
    }

    @Test
    void aBrokenBoardHoldsBothMethodsAndAnySuccessClearsBoth() {
        record(ann.permit(POST), BackoffSignal.Kind.BOARD_DOWN, null);
        assertThat(ann.denial(GET).reason()).isEqualTo(Grant.Reason.BACKOFF);
        assertThat(ann.denial(POST).reason()).isEqualTo(Grant.Reason.BACKOFF);

        waitOutTheHolds();
        ann.finish(ann.permit(GET), 200);
        assertThat(board.hash(Key.BACKOFF_GET)).isEmpty();
        assertThat(board.hash(Key.BACKOFF_POST)).isEmpty();
    }

    @Test
    void aWaitThatComesWithASuccessHoldsButIsNoFailure() {
        Permit permit = ann.permit(GET);
        record(permit, BackoffSignal.Kind.WAIT_REQUESTED, Duration.ofHours(1));
        ann.finish(permit, 200);

        assertThat(ann.denial(GET).reason()).isEqualTo(Grant.Reason.BACKOFF);
        assertThat(board.hash(Key.BACKOFF_GET)).containsEntry("attempts", "0");
    }

    @Test
    void afterAHoldOneTrialRequestGoesAlone() {
        record(ann.permit(GET), BackoffSignal.Kind.REFUSED, null);
        waitOutTheHolds();

        Permit first = ann.permit(GET);
        assertThat(first.isTrial()).isTrue();
        assertThat(ann.denial(GET).reason()).isEqualTo(Grant.Reason.BACKOFF);

        ann.finish(first, 200);
        assertThat(List.of(ann.permit(GET), ann.permit(GET))).noneMatch(Permit::isTrial);
    }

    @Test
    void aTrialThatIsNeverReportedIsReplaced() {
        record(ann.permit(GET), BackoffSignal.Kind.REFUSED, null);
        waitOutTheHolds();
        ann.permit(GET);
        assertThat(ann.denial(GET).reason()).isEqualTo(Grant.Reason.BACKOFF);

        board.clock.advance(ROOMY.requestTimeout());
        assertThat(ann.permit(GET).isTrial()).isTrue();
    }

    @Test
    void anOperatorEndsAHoldByDeletingIt() {
        record(ann.permit(GET), BackoffSignal.Kind.REFUSED, Duration.ofDays(1));
        board.delete(Key.BACKOFF_GET);
        ann.permit(GET);
    }

    @Test
    void onlyHoldsThatStillRunAreRestored() {
        ann.backoff.restore(List.of(
                new Hold(GET, 3, board.nowMs() + 600_000, "runs", ""),
                new Hold(POST, 3, board.nowMs() - 1, "over", "")));

        assertThat(board.hash(Key.BACKOFF_GET)).containsEntry("attempts", "3").containsEntry("reason", "runs");
        assertThat(board.hash(Key.BACKOFF_POST)).isEmpty();
    }

    private void assertHeldFor(Duration least, Permit permit, Duration boardWait) {
        long before = board.nowMs();
        record(permit, BackoffSignal.Kind.REFUSED, boardWait);
        assertThat(untilMs()).isBetween(before + least.toMillis(), board.nowMs() + 1 + least.toMillis() * 6 / 5);
    }

    private void record(Permit permit, BackoffSignal.Kind kind, Duration boardWait) {
        ann.backoff.record(new BackoffSignal(permit, kind, boardWait, "why"));
    }

    private long untilMs() {
        return Long.parseLong(board.hash(Key.BACKOFF_GET).get("until_ms"));
    }

    private void waitOutTheHolds() {
        Stream.of(Key.BACKOFF_GET, Key.BACKOFF_POST)
                .map(key -> board.hash(key).getOrDefault("until_ms", "0"))
                .forEach(untilMs -> board.clock.advancePast(Long.parseLong(untilMs)));
    }
}
