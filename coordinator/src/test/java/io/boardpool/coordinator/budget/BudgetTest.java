package io.boardpool.coordinator.budget;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.TestPool;
import io.boardpool.coordinator.TestPool.Node;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.Reply;
import io.boardpool.coordinator.redis.Script;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BudgetTest {
    private static final long LONG_MS = TestPool.LONG.toMillis();

    @AutoClose
    private final TestPool pool = new TestPool();

    private final Node ann = pool.worker("ann");

    @Test
    void workersShareOneBucketForEachMethod() {
        Node bob = pool.worker("bob");
        ann.token(POST);
        bob.token(POST);

        Grant.Denied denied = ann.denial(POST);
        assertThat(denied.reason()).isEqualTo(Grant.Reason.BUDGET);
        assertThat(denied.estimate()).isEqualTo(TestPool.LONG);
        assertThat(denied.retryIn()).isEqualTo(Duration.ofSeconds(1));
        bob.token(GET);
    }

    @Test
    void aTokensWindowRunsFromItsResponse() {
        Token token = ann.token(GET);
        long answeredMs = TestPool.eventually().until(pool::nowMs, now -> now > token.grantedMs() + 5);
        ann.finish(token, 200);

        assertThat(windowRunsFromMs(token)).isBetween(answeredMs, pool.nowMs() + 1);
    }

    @Test
    void anUnansweredTokenCountsFromItsDeadlinePlusAWindow() {
        Token token = ann.token(GET);
        long unreported = windowRunsFromMs(token);
        ann.finish(token, 0);

        assertThat(unreported - token.grantedMs()).isBetween(2 * LONG_MS, 2 * LONG_MS + 1);
        assertThat(windowRunsFromMs(token)).isEqualTo(unreported);
    }

    @Test
    void theTokenOfADeadWorkerComesBackAfterTwoWindows() {
        Node brief = pool.worker("brief", new Allowance(1, 1, Duration.ofMillis(100), Duration.ofMillis(50)));
        Token lost = brief.token(GET);

        Grant next = TestPool.eventually().until(() -> brief.budget.tryAcquire(GET), Grant.Granted.class::isInstance);

        assertThat(((Grant.Granted) next).token().grantedMs()).isGreaterThanOrEqualTo(lost.grantedMs() + 250);
        assertThat(lost.trySpend()).as("a token past its deadline").isFalse();
    }

    @Test
    void aTokenIsSpentOnce() {
        Token token = ann.token(GET);
        assertThat(token.trySpend()).isTrue();
        assertThat(token.trySpend()).isFalse();
    }

    @Test
    void aRepeatedAskingTakesOnePlace() {
        TokenRequest request = ann.budget.request(GET, Duration.ZERO);
        for (int i = 0; i < 2; i++) {
            Reply reply = ann.redis.run(
                    Script.load("budget/acquire"), request.toArgs().with("method", GET));
            assertThat(reply.verdict()).isEqualTo("granted");
        }
        assertThat(pool.commands().zcard(pool.key(Key.BUDGET_GET))).isOne();
    }

    @Test
    void aTokenIsCrowdedOnceHalfTheBudgetIsInUse() {
        assertThat(Stream.generate(() -> ann.token(GET).crowded()).limit(4)).containsExactly(false, false, true, true);
    }

    @Test
    void nothingIsGrantedWhilePaused() {
        pool.commands().set(pool.key(Key.PAUSED), "maintenance");
        assertThat(ann.denial(GET).reason()).isEqualTo(Grant.Reason.PAUSED);
        assertThat(ann.denial(POST).reason()).isEqualTo(Grant.Reason.PAUSED);

        pool.delete(Key.PAUSED);
        ann.token(GET);
    }

    @Test
    void aPublishedLimitTightensTheBudgetAndNeverWidensIt() {
        pool.set(
                Key.LIMITS, Map.of("published_get", "1", "published_post", "100", "published_window_ms", "" + LONG_MS));
        ann.token(GET);
        ann.token(POST);
        ann.token(POST);

        assertThat(ann.denial(GET).reason()).isEqualTo(Grant.Reason.BUDGET);
        assertThat(ann.denial(POST).reason()).isEqualTo(Grant.Reason.BUDGET);
    }

    @Test
    void aWorkerWithAShorterWindowHandsNoTokensBackToTheOthers() {
        ann.membership.beat();
        Node hasty = pool.worker("hasty", new Allowance(1, 1, Duration.ofMillis(1), TestPool.LONG));
        ann.finish(ann.token(POST), 200);
        TestPool.eventually().until(() -> hasty.budget.tryAcquire(POST) instanceof Grant.Granted);

        assertThat(ann.denial(POST).reason()).isEqualTo(Grant.Reason.BUDGET);
    }

    @Test
    void everyRequestIsLogged() {
        ann.finish(ann.token(POST), 429);
        assertThat(pool.entries(Key.REQUESTS)).hasSize(1);
        assertThat(pool.entries(Key.REQUESTS).get(0))
                .containsAllEntriesOf(Map.of(
                        "worker", "ann", "caller", "test", "method", "POST", "path", "/path", "status", "429", "bytes",
                        "12"))
                .containsKey("time");
    }

    private long windowRunsFromMs(Token token) {
        return pool.commands().zscore(pool.key(Key.BUDGET_GET), token.id()).longValue();
    }
}
