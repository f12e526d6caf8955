package io.boardpool.coordinator.membership;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.backoff.BackoffSignal;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.feed.PublishBatch;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.status.PoolStatus;
import io.boardpool.testkit.TestRedis;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MembershipTest {
    @AutoClose
    private final TestBoard board = new TestBoard();

    private final Node ann = board.worker("ann");

    @Test
    void workersWithoutACheckpointStartAtOnceInOneEpoch() {
        Node bob = board.worker("bob");
        assertThat(bob.redis.epoch()).isEqualTo(ann.redis.epoch());
        assertThat(board.hash(Key.META)).containsEntry("board", board.url).containsEntry("format", "1");
        bob.permit(GET);
    }

    @Test
    void coldStartWaitTakesAnEmptyRedisForALoss() {
        board.loseData();
        Node wary = board.newcomer(
                new WorkerIdentity("wary", "1.0", board.url, TestBoard.LONG, true, false), TestBoard.RATE_LIMITS);
        wary.join(Checkpoint.NONE);
        assertThat(wary.denial(GET).reason()).isEqualTo(Grant.Reason.QUARANTINE);
    }

    @Test
    void anotherBoardIsRefused() {
        ann.writer.publish(ann.lead(), ann.feed.head(), new PublishBatch(List.of(), Map.of(), true));
        Map<String, String> meta = board.hash(Key.META);
        Node other = board.newcomer(
                new WorkerIdentity("other", "1.0", "http://other.invalid", TestBoard.LONG, false, false),
                TestBoard.RATE_LIMITS);

        assertThatThrownBy(() -> other.join(Checkpoint.NONE))
                .isInstanceOf(JoinRefusedException.class)
                .hasMessageContainingAll(board.url, "--name");
        assertThat(board.hash(Key.META)).isEqualTo(meta);
    }

    @Test
    void anotherFormatIsRefusedAndStopsThoseWhoHadJoined() {
        board.set(Key.META, Map.of("format", "2"));

        assertThatThrownBy(() -> ann.join(Checkpoint.NONE))
                .isInstanceOf(JoinRefusedException.class)
                .hasMessageContaining("Upgrade");
        assertStaleEpoch(() -> ann.budget.tryAcquire(GET));
    }

    @Test
    void everyGuardedScriptRefusesAWorkerAfterDataLoss() {
        Term term = ann.lead();
        PoolStatus status = ann.inspector.status().orElseThrow();
        board.loseData();

        assertStaleEpoch(() -> ann.budget.tryAcquire(GET));
        assertStaleEpoch(ann.membership::beat);
        assertStaleEpoch(() -> ann.election.electOnce(true));
        assertStaleEpoch(() -> ann.writer.load(term));
        assertStaleEpoch(() -> ann.writer.publish(term, ann.feed.head(), new PublishBatch(List.of(), Map.of(), true)));
        assertStaleEpoch(() -> ann.inspector.show(status));
    }

    @Test
    void dataLossStartsAnEpochInQuarantineAndRestoresTheHolds() {
        ann.backoff.record(
                new BackoffSignal(ann.permit(POST), BackoffSignal.Kind.REFUSED, Duration.ofDays(1), "slow down"));
        Checkpoint checkpoint = ann.membership.beat().checkpoint();
        board.loseData();
        long before = board.nowMs();

        assertThat(ann.join(checkpoint)).isNotEqualTo(checkpoint.epoch());
        assertThat(ann.denial(GET).reason()).isEqualTo(Grant.Reason.QUARANTINE);
        assertThat(quarantineEndsMs()).isGreaterThanOrEqualTo(before + 3 * TestBoard.LONG.toMillis());
        assertThat(ann.membership.beat().checkpoint().holds()).hasSize(1).isEqualTo(checkpoint.holds());
    }

    @Test
    void aLongWindowWhoseCountNobodyHasIsWaitedOutTwice() {
        long windowMs = Duration.ofHours(1).toMillis();
        board.set(Key.LIMITS, Map.of("published_get", "9", "published_window_ms", "" + windowMs));
        board.set(Key.META, Map.of("run_id", "the primary before a failover"));
        long before = board.nowMs();
        ann.join(Checkpoint.NONE);

        assertThat(quarantineEndsMs()).isGreaterThanOrEqualTo(before + TestBoard.LONG.toMillis() + 2 * windowMs);
    }

    @Test
    void oneLossStartsOneEpochHoweverManyWorkersNotice() {
        Checkpoint checkpoint = ann.membership.beat().checkpoint();
        board.loseData();
        String epoch = ann.join(checkpoint);

        assertThat(board.newcomer("bob").join(checkpoint)).isEqualTo(epoch);
        assertThat(ann.join(checkpoint)).isEqualTo(epoch);
    }

    @Test
    void aLossIsNoticedEvenIfAWorkerWithoutACheckpointCameFirst() {
        Checkpoint checkpoint = ann.membership.beat().checkpoint();
        board.loseData();
        Node bob = board.worker("bob");
        ann.join(checkpoint);

        assertThat(ann.denial(GET).reason()).isEqualTo(Grant.Reason.QUARANTINE);
        assertStaleEpoch(() -> bob.budget.tryAcquire(GET));
    }

    @Test
    void aRestartedRedisIsNotTrustedThoughItKeptTheEpoch() {
        try (TestRedis server = TestRedis.start();
                TestBoard own = new TestBoard(server)) {
            Node bob = own.worker("bob");
            own.set(Key.FEED, Map.of("seq", "7"));
            own.commands().save();
            server.restart();

            eventually().untilAsserted(() -> assertStaleEpoch(() -> bob.budget.tryAcquire(GET)));
            bob.join(Checkpoint.NONE);
            assertThat(bob.denial(GET).reason()).isEqualTo(Grant.Reason.QUARANTINE);
            assertThat(bob.feed.head().position().seq()).isOne();
            assertThat(bob.feed.head().position().epoch()).isEqualTo(bob.redis.epoch());
        }
    }

    @Test
    void joiningTheSameEpochDoesNotBringBackAHoldThatAnOperatorEnded() {
        ann.backoff.record(
                new BackoffSignal(ann.permit(GET), BackoffSignal.Kind.REFUSED, Duration.ofDays(1), "slow down"));
        Checkpoint checkpoint = ann.membership.beat().checkpoint();
        board.delete(Key.BACKOFF_GET);
        ann.join(checkpoint);
        ann.permit(GET);
    }

    @Test
    void aWorkerIsListedFromItsFirstBeatUntilItLeavesOrFallsSilent() {
        String workers = board.key(Key.WORKERS);
        board.worker("silent").membership.beat();
        board.clock.advance(TestBoard.LONG);
        ann.membership.beat();
        assertThat(board.commands().zrange(workers, 0, -1)).containsExactly("ann");

        ann.membership.leave();
        assertThat(board.commands().zcard(workers)).isZero();
    }

    private long quarantineEndsMs() {
        return board.commands().pexpiretime(board.key(Key.QUARANTINE));
    }

    private static void assertStaleEpoch(Runnable call) {
        assertThatThrownBy(call::run)
                .isInstanceOf(RedisUnavailableException.class)
                .hasMessageContaining("has not joined");
    }
}
