package io.boardpool.coordinator.maintenance;

import static io.boardpool.common.internal.Method.GET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.membership.Checkpoint;
import io.boardpool.coordinator.membership.JoinRefusedException;
import io.boardpool.coordinator.membership.WorkerIdentity;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BoardMoveTest {
    private static final String NEW_URL = "http://moved.invalid";

    @AutoClose
    private final TestBoard board = new TestBoard();

    private final Node old = board.worker("old");
    private final Node updated = board.newcomer(
            new WorkerIdentity("updated", "1.0", NEW_URL, TestBoard.LONG, false, false), TestBoard.RATE_LIMITS);
    private final BoardMove move = new BoardMove(board.newcomer("operator").redis);

    @Test
    void aWorkerWithTheOldUrlStopsThoughTheEpochGoesOnAndItSleptThroughTheMove() throws InterruptedException {
        old.lead();
        Checkpoint checkpoint = old.membership.beat().checkpoint();

        assertThat(move.to(NEW_URL, Duration.ZERO)).isTrue();
        assertThat(updated.join(Checkpoint.NONE)).isEqualTo(checkpoint.epoch());
        updated.lead();
        updated.permit(GET);

        assertThatThrownBy(() -> old.budget.tryAcquire(GET)).isInstanceOf(RedisUnavailableException.class);
        assertThatThrownBy(old.membership::beat).isInstanceOf(RedisUnavailableException.class);
        // Even a newly started one, which could otherwise displace a URL that has never answered.
        assertThatThrownBy(() -> board.worker("restarted"))
                .isInstanceOf(JoinRefusedException.class)
                .hasMessageContaining("It was moved there");
    }

    @Test
    void theRefusalOfANewUrlNamesTheCommandThatEndsIt() throws InterruptedException {
        board.set(Key.META, Map.of("answered", "1"));
        assertThatThrownBy(() -> updated.join(Checkpoint.NONE))
                .hasMessageContaining("boardpool move --name " + old.redis.name() + " " + NEW_URL);

        move.to(NEW_URL, Duration.ZERO);

        assertThat(updated.join(Checkpoint.NONE)).isEqualTo(old.redis.epoch());
    }

    @Test
    void itDropsWhatTheOldUrlSaidOfItselfAndOnlyOnce() throws InterruptedException {
        board.commands().set(board.key(Key.ROBOTS), "User-agent: *");
        board.set(Key.LIMITS, Map.of("checked_ms", "1", "published_get", "3"));
        board.set(Key.POLL, Map.of("robots", "x", "validators", "x", "scan_steps", "2", "list_threads_pages", "x"));
        board.set(Key.POLL, Map.of("section:a:list_replies_pages", "x", "section:a:validators", "x"));
        board.set(Key.POLL, Map.of("section:a:loaded", "1", "section:a:list_replies_since", "5"));

        move.to(NEW_URL, Duration.ZERO);

        assertThat(board.commands().exists(board.key(Key.ROBOTS))).isZero();
        assertThat(board.hash(Key.LIMITS)).containsOnlyKeys("published_get");
        assertThat(board.hash(Key.POLL))
                .containsOnlyKeys("force_read", "section:a:loaded", "section:a:list_replies_since");

        board.set(Key.POLL, Map.of("validators", "of the new URL"));
        assertThat(move.to(NEW_URL, Duration.ZERO)).isFalse();
        assertThat(board.hash(Key.POLL)).containsKey("validators");
        assertThat(updated.membership.formerUrl()).contains(board.url);
    }

    @Test
    void itWaitsUntilNoPostIsOnTheWire() throws InterruptedException {
        board.commands().zadd(board.key(Key.SENDING), (double) board.nowMs() + 60_000, "1-1");
        assertThatThrownBy(() -> move.to(NEW_URL, Duration.ZERO)).hasMessageContaining("boardpool pause");
        assertThat(board.hash(Key.META)).containsEntry("board", board.url);

        board.commands().zadd(board.key(Key.SENDING), (double) board.nowMs() + 300, "1-1");
        assertThat(move.to(NEW_URL, TestBoard.LONG)).isTrue();
    }

    @Test
    void itRefusesWhileAWorkerOfAnEarlierReleaseRuns() throws InterruptedException {
        board.commands().hset(board.key(Key.WORKER_LIMITS), "released", "4 2 1000");
        board.commands().zadd(board.key(Key.WORKERS), (double) board.nowMs(), "released");
        assertThatThrownBy(() -> move.to(NEW_URL, Duration.ZERO))
                .isInstanceOf(MaintenanceRefusedException.class)
                .hasMessageContaining("released");

        board.clock.advance(Duration.ofMinutes(1));
        assertThat(move.to(NEW_URL, Duration.ZERO)).isTrue();
    }
}
