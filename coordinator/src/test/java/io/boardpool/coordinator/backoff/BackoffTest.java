package io.boardpool.coordinator.backoff;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.TestPool;
import io.boardpool.coordinator.TestPool.Node;
import io.boardpool.coordinator.budget.Allowance;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Token;
import io.boardpool.coordinator.redis.Key;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BackoffTest {
    private static final Allowance ROOMY = new Allowance(100, 100, TestPool.LONG, TestPool.LONG);
    private static final Duration BASE = TestPool.POLICY.base();

    @AutoClose
    private final TestPool pool = new TestPool();

    private final Node ann = pool.worker("ann", ROOMY);

    @Test
    void theWaitDoublesUpToTheCap() {
        int attempts = 0;
        for (int times : new int[] {1, 2, 4, 5, 5}) {
            assertHeldFor(BASE.multipliedBy(times), ann.token(GET), null);
            assertThat(pool.hash(Key.BACKOFF_GET)).containsEntry("attempts", "" + ++attempts);
            runOut();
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
        assertHeldFor(Duration.ofDays(2), ann.token(GET), Duration.ofDays(2));
    }

    @Test
    void theBoardsWaitWinsOverALongerStepOfTheLadder() {
        assertHeldFor(Duration.ofMinutes(1), ann.token(GET), Duration.ofMinutes(1));
    }

    @Test
    void neitherALaterAnswerNorASuccessShortensAHold() {
        List<Token> inFlight = List.of(ann.token(GET), ann.token(GET), ann.token(GET));
        record(inFlight.get(0), Setback.Kind.REFUSED, Duration.ofDays(1));
        long until = untilMs();

        record(inFlight.get(1), Setback.Kind.REFUSED, Duration.ofSeconds(1));
        ann.finish(inFlight.get(2), 200);
        ann.backoff.restore(List.of(new Hold(GET, 1, pool.nowMs() + 60_000, "from disk")));

        assertThat(untilMs()).isEqualTo(until);
        assertThat(pool.hash(Key.BACKOFF_GET)).containsEntry("attempts", "1").containsEntry("reason", "why");
    }

    @Test
    void failuresInFlightTogetherCountOnce() {
        List<Token> inFlight = List.of(ann.token(GET), ann.token(GET), ann.token(POST));
        inFlight.forEach(token -> record(token, Setback.Kind.BROKEN, null));

        assertThat(pool.hash(Key.BACKOFF_GET)).containsEntry("attempts", "1");
        assertThat(pool.hash(Key.BACKOFF_POST)).containsEntry("attempts", "1");
    }

    @Test
    void aFailureThatDoesNotCountStillBringsItsLongerWait() {
        Token second = ann.token(GET);
        record(ann.token(GET), Setback.Kind.REFUSED, null);
        assertHeldFor(Duration.ofDays(1), second, Duration.ofDays(1));
    }

    @Test
    void a429HoldsItsOwnMethodForEveryWorker() {
        Node bob = pool.worker("bob", ROOMY);
        record(ann.token(POST), Setback.Kind.REFUSED, null);
        bob.finish(bob.token(GET), 200);

        assertThat(bob.denial(POST).reason()).isEqualTo(Grant.Reason.BACKOFF);
        assertThat(pool.hash(Key.BACKOFF_POST)).containsEntry("attempts", "1");
    }

    @Test
    void aBrokenBoardHoldsBothMethodsAndAnySuccessClearsBoth() {
        record(ann.token(POST), Setback.Kind.BROKEN, null);
        assertThat(ann.denial(GET).reason()).isEqualTo(Grant.Reason.BACKOFF);
        assertThat(ann.denial(POST).reason()).isEqualTo(Grant.Reason.BACKOFF);

        runOut();
        ann.finish(ann.token(GET), 200);
        assertThat(pool.hash(Key.BACKOFF_GET)).isEmpty();
        assertThat(pool.hash(Key.BACKOFF_POST)).isEmpty();
    }

    @Test
    void aWaitThatComesWithASuccessHoldsButIsNoFailure() {
        Token token = ann.token(GET);
        record(token, Setback.Kind.ADVISED, Duration.ofHours(1));
        ann.finish(token, 200);

        assertThat(ann.denial(GET).reason()).isEqualTo(Grant.Reason.BACKOFF);
        assertThat(pool.hash(Key.BACKOFF_GET)).containsEntry("attempts", "0");
    }

    @Test
    void afterAHoldOneRequestGoesFirst() {
        record(ann.token(GET), Setback.Kind.REFUSED, null);
        runOut();

        Token first = ann.token(GET);
        assertThat(first.goesFirst()).isTrue();
        assertThat(ann.denial(GET).reason()).isEqualTo(Grant.Reason.BACKOFF);

        ann.finish(first, 200);
        assertThat(List.of(ann.token(GET), ann.token(GET))).noneMatch(Token::goesFirst);
    }

    @Test
    void aFirstRequestThatIsNeverReportedGivesWayToAnother() {
        record(ann.token(GET), Setback.Kind.REFUSED, null);
        runOut();
        pool.worker("dying", new Allowance(100, 100, TestPool.LONG, Duration.ofMillis(50)))
                .token(GET);

        TestPool.eventually()
                .until(() -> ann.budget.tryAcquire(GET) instanceof Grant.Granted next
                        && next.token().goesFirst());
    }

    @Test
    void anOperatorEndsAHoldByDeletingIt() {
        record(ann.token(GET), Setback.Kind.REFUSED, Duration.ofDays(1));
        pool.delete(Key.BACKOFF_GET);
        ann.token(GET);
    }

    @Test
    void onlyHoldsThatStillRunAreRestored() {
        ann.backoff.restore(
                List.of(new Hold(GET, 3, pool.nowMs() + 600_000, "runs"), new Hold(POST, 3, pool.nowMs() - 1, "over")));

        assertThat(pool.hash(Key.BACKOFF_GET)).containsEntry("attempts", "3").containsEntry("reason", "runs");
        assertThat(pool.hash(Key.BACKOFF_POST)).isEmpty();
    }

    private void assertHeldFor(Duration least, Token token, Duration boardWait) {
        long before = pool.nowMs();
        record(token, Setback.Kind.REFUSED, boardWait);
        assertThat(untilMs()).isBetween(before + least.toMillis(), pool.nowMs() + 1 + least.toMillis() * 6 / 5);
    }

    private void record(Token token, Setback.Kind kind, Duration boardWait) {
        ann.backoff.record(new Setback(token, kind, boardWait, "why"));
    }

    private long untilMs() {
        return Long.parseLong(pool.hash(Key.BACKOFF_GET).get("until_ms"));
    }

    /** Stands in for waiting: the holds end, their counts stay, and the clock has moved on. */
    private void runOut() {
        long now = pool.nowMs();
        Stream.of(Key.BACKOFF_GET, Key.BACKOFF_POST)
                .filter(key -> !pool.hash(key).isEmpty())
                .forEach(key -> pool.set(key, Map.of("until_ms", "" + now)));
        TestPool.eventually().until(() -> pool.nowMs() > now);
    }
}
