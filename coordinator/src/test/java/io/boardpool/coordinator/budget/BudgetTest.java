package io.boardpool.coordinator.budget;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptReply;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BudgetTest {
    private static final long LONG_MS = TestBoard.LONG.toMillis();

    @AutoClose
    private final TestBoard board = new TestBoard();

    private final Node ann = board.worker("ann");

    @Test
    void workersShareOneBucketForEachMethod() {
        Node bob = board.worker("bob");
        ann.permit(POST);
        bob.permit(POST);

        Grant.Denied denied = ann.denial(POST);
        assertThat(denied.reason()).isEqualTo(Grant.Reason.BUDGET);
        assertThat(denied.estimate()).isEqualTo(TestBoard.LONG);
        assertThat(denied.retryIn()).isEqualTo(Duration.ofSeconds(1));
        bob.permit(GET);
    }

    @Test
    void aPermitsWindowRunsFromItsResponse() {
        Permit permit = ann.permit(GET);
        board.clock.advance(Duration.ofSeconds(5));
        long answeredMs = board.nowMs();
        ann.finish(permit, 200);

        assertThat(windowRunsFromMs(permit)).isBetween(answeredMs, board.nowMs() + 1);
    }

    @Test
    void anUnansweredPermitCountsFromItsDeadlinePlusAWindow() {
        Permit permit = ann.permit(GET);
        long unreported = windowRunsFromMs(permit);
        ann.finish(permit, 0);

        assertThat(unreported - permit.grantedMs()).isBetween(2 * LONG_MS, 2 * LONG_MS + 1);
        assertThat(windowRunsFromMs(permit)).isEqualTo(unreported);
    }

    @Test
    void thePermitOfADeadWorkerComesBackAfterTwoWindows() {
        Node single = board.worker("single", new RateLimitConfig(1, 1, TestBoard.LONG, TestBoard.LONG));
        Permit lost = single.permit(GET);

        board.clock.advance(TestBoard.LONG.multipliedBy(3).minusMinutes(1));
        assertThat(single.denial(GET).reason()).isEqualTo(Grant.Reason.BUDGET);
        board.clock.advance(Duration.ofSeconds(61));
        assertThat(single.permit(GET).grantedMs()).isGreaterThanOrEqualTo(lost.grantedMs() + 3 * LONG_MS);
        assertThat(lost.trySpend()).as("a permit past its deadline").isFalse();
    }

    @Test
    void aPermitIsSpentOnce() {
        Permit permit = ann.permit(GET);
        assertThat(permit.trySpend()).isTrue();
        assertThat(permit.trySpend()).isFalse();
    }

    @Test
    void aRepeatedRequestTakesOnePermit() {
        PermitRequest request = ann.budget.request(GET, Duration.ZERO);
        for (int i = 0; i < 2; i++) {
            ScriptReply reply = ann.redis.run(Script.load("budget/acquire"), request.toArgs());
            assertThat(reply.verdict()).isEqualTo("granted");
        }
        assertThat(board.commands().zcard(board.key(Key.BUDGET_GET))).isOne();
    }

    @Test
    void nothingIsGrantedWhilePaused() {
        board.commands().set(board.key(Key.PAUSED), "maintenance");
        assertThat(ann.denial(GET).reason()).isEqualTo(Grant.Reason.PAUSED);
        assertThat(ann.denial(POST).reason()).isEqualTo(Grant.Reason.PAUSED);

        board.delete(Key.PAUSED);
        ann.permit(GET);
    }

    @Test
    void aPublishedLimitTightensTheBudgetAndNeverWidensIt() {
        board.set(
                Key.LIMITS, Map.of("published_get", "1", "published_post", "100", "published_window_ms", "" + LONG_MS));
        ann.permit(GET);
        ann.permit(POST);
        ann.permit(POST);

        assertThat(ann.denial(GET).reason()).isEqualTo(Grant.Reason.BUDGET);
        assertThat(ann.denial(POST).reason()).isEqualTo(Grant.Reason.BUDGET);
    }

    @Test
    void aWorkerWithAShorterWindowHandsNoPermitsBackToTheOthers() {
        ann.membership.beat();
        Node hasty = board.worker("hasty", new RateLimitConfig(1, 1, Duration.ofMillis(1), TestBoard.LONG));
        ann.finish(ann.permit(POST), 200);
        board.clock.advance(Duration.ofSeconds(1));
        hasty.permit(POST);

        assertThat(ann.denial(POST).reason()).isEqualTo(Grant.Reason.BUDGET);
    }

    @Test
    void everyRequestIsLogged() {
        ann.finish(ann.permit(POST), 429);
        assertThat(board.entries(Key.REQUESTS)).hasSize(1);
        assertThat(board.entries(Key.REQUESTS).get(0))
                .containsAllEntriesOf(Map.of(
                        "worker", "ann", "caller", "test", "method", "POST", "path", "/path", "status", "429", "bytes",
                        "12"))
                .containsKey("time");
    }

    private long windowRunsFromMs(Permit permit) {
        return board.commands().zscore(board.key(Key.BUDGET_GET), permit.id()).longValue();
    }
}
