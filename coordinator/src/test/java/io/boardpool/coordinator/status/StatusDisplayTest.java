package io.boardpool.coordinator.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestBoard.Node;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.TestRedis;
import io.lettuce.core.AclSetuserArgs;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class StatusDisplayTest {
    private static final String LIST = Key.BOARDS.in(Key.POOL);

    @AutoClose
    private final TestRedis server = TestRedis.start();

    private final TestBoard board = new TestBoard(server);
    private final Node ann = leaderOf(board);
    private final StatusDisplay display = new StatusDisplay(ann.redis);

    @AfterEach
    void closeTheBoard() {
        board.close();
    }

    private static Node leaderOf(TestBoard board) {
        Node ann = board.worker("ann");
        ann.lead();
        ann.membership.beat();
        return ann;
    }

    private String line() {
        return server.commands().hget(LIST, ann.redis.name());
    }

    @Test
    void theLineFollowsTheBoardsTroublesWorstFirstAndSaysWhenItHasStopped() {
        display.show();
        assertThat(line()).isEqualTo(board.url + " leader=ann state=ok");
        assertThat(board.hash(Key.STATUS)).containsKey("as_of");

        board.commands().zadd(board.key(Key.ATTENTION), 1, "1-0");
        board.commands().set(board.key(Key.PAUSED), "lunch");
        display.show();
        assertThat(line()).endsWith("state=paused, posts given up");

        display.stopped();
        assertThat(line()).isEqualTo(board.url + " leader=none state=stopped");
    }

    @Test
    void anUnchangedLineIsWrittenOnlyOnceAMinuteAndARemovedOneIsNotMarked() {
        display.show();
        server.commands().del(LIST);
        display.show();
        assertThat(line()).isNull();

        board.clock.advance(Duration.ofMinutes(1));
        ann.membership.beat();
        display.show();
        assertThat(line()).endsWith("state=ok");

        server.commands().del(LIST);
        display.stopped();
        assertThat(line()).isNull();
    }

    @Test
    void theLineOfABoardWhoseWorkersDiedIsMarkedByAnotherOrExpires() {
        display.show();
        assertThat(server.commands().pttl(LIST)).isBetween(1L, 90_000L);

        try (TestBoard other = new TestBoard(server)) {
            other.clock.advance(Duration.ofSeconds(91));
            new StatusDisplay(leaderOf(other).redis).show();
        }
        assertThat(line()).isEqualTo(board.url + " leader=none state=not reported");
    }

    @Test
    void aUserWhoMayNotWriteTheListStillShowsAStatusWithoutAWarning() {
        server.commands()
                .aclSetuser("default", AclSetuserArgs.Builder.resetKeys().keyPattern("*{" + ann.redis.name() + "}*"));
        display.show();
        display.stopped();
        server.commands().aclSetuser("default", AclSetuserArgs.Builder.allKeys());

        assertThat(line()).isNull();
        assertThat(board.hash(Key.STATUS)).containsKey("as_of");
        assertThat(BoardSummary.of(ann.inspector.status().orElseThrow()).troubles())
                .isEmpty();
    }

    @Test
    void aBoardIsInTroubleOnceItsLeadersLeaseHasEnded() {
        board.clock.advance(Duration.ofSeconds(6));
        assertThat(BoardSummary.of(ann.inspector.status().orElseThrow()).state())
                .isEqualTo("ok");

        ann.membership.beat();
        board.delete(Key.LEADER);
        assertThat(BoardSummary.of(ann.inspector.status().orElseThrow()).state())
                .isEqualTo("no leader");

        board.delete(Key.WORKERS);
        board.commands().psetex(board.key(Key.QUARANTINE), 600_000, "lost");
        assertThat(BoardSummary.of(ann.inspector.status().orElseThrow()).troubles())
                .containsExactly(Trouble.NO_WORKER, Trouble.QUARANTINE);
    }
}
