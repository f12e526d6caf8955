package io.boardpool.worker.poll;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.budget.PublishedRulesStore;
import io.boardpool.coordinator.election.NotLeaderException;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.status.Inspector;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.TestWorker;
import io.boardpool.worker.loop.RepeatingTask;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What others write to the leader's notes, and what the leader may write. */
class ScheduleTest {
    private static final Duration HOUR = Duration.ofHours(1);

    @TempDir
    private Path state;

    @AutoClose
    private final WatchedBoard board = new WatchedBoard(Generation.V0_3);

    @AutoClose
    private TestWorker worker;

    @BeforeEach
    void loadTheBoard() {
        worker = TestWorker.start(board.url(), state).lead();
        assertThat(worker.awaitRead()).isEmpty();
    }

    @Test
    void aForceReadThatIsSetJustBeforeATriggeredReadOutlivesIt() {
        FeedWriter writer = new FeedWriter(worker.redis, HOUR);
        RepeatingTask pace = worker.scheduler.newTask("poll");
        BoardReader reader = new BoardReader(
                new PollSettings(ProbeMode.OFF, HOUR, Duration.ZERO, HOUR, HOUR, new TestWorker.Setup().backoff),
                new LeaderRequests(worker.budget, worker.gateway, pace, worker.group, Ticker.SYSTEM),
                writer,
                new Publisher(new Feed(worker.redis), writer, pace));
        PollState triggered = writer.note(term(), Map.of("probe_seen", "something new"));
        set("force_read", "1");
        reader.tryRead(term(), triggered);

        assertThat(board.requests("/board.json")).isEqualTo(2);
        worker.pollAWhile();
        assertThat(board.requests("/board.json")).isEqualTo(3);
    }

    @Test
    void theStatusGivesTheTimeAtWhichTheLeaderWillRead() {
        assertThat(nextRead()).isEqualTo(time("next_read_ms"));
        for (String reason : new String[] {"force_read", "probe_seen"}) {
            set(reason, "1");
            worker.fallDue("earliest_read_ms");
            assertThat(worker.summary()).containsEntry("next_read", "as soon as possible");

            set("earliest_read_ms", "" + time("next_read_ms").minusSeconds(600).toEpochMilli());
            assertThat(nextRead()).isEqualTo(time("earliest_read_ms"));
            worker.commands().hdel(worker.redis.key(Key.POLL), reason);
        }
        set("blocked", "robots.txt disallows it");
        assertThat(worker.summary()).containsEntry("next_read", "none");
    }

    @Test
    void aLeaderThatIsDeposedWhileItReadsRobotsTxtDoesNotStoreIt() {
        String before = new PublishedRulesStore(worker.redis).robots();
        board.on("/robots.txt", (arrival, own) -> {
            worker.commands().del(worker.redis.key(Key.LOCK));
            return Answer.text(200, "User-agent: *\nDisallow: /late\n");
        });
        worker.fallDue("next_robots_ms");
        worker.pollAWhile();

        assertThat(board.requests("/robots.txt")).isEqualTo(2);
        assertThat(new PublishedRulesStore(worker.redis).robots()).isEqualTo(before);
    }

    @Test
    void aDeposedLeaderDoesNotStoreLimits() {
        Term term = term();
        worker.commands().del(worker.redis.key(Key.LOCK));

        assertThatThrownBy(() -> new PublishedRulesStore(worker.redis).publish(term, Map.of(), "late"))
                .isInstanceOf(NotLeaderException.class);
        assertThat(worker.hash(Key.LIMITS)).doesNotContainEntry("note", "late");
    }

    private Term term() {
        return new Term(
                worker.hash(Key.META).get("epoch"),
                worker.hash(Key.LOCK).keySet().iterator().next(),
                Long.parseLong(worker.hash(Key.LEADER).get("fence")));
    }

    private void set(String field, String value) {
        worker.commands().hset(worker.redis.key(Key.POLL), field, value);
    }

    private Instant time(String field) {
        return Instant.ofEpochMilli(Long.parseLong(worker.note(field)));
    }

    private Instant nextRead() {
        return new Inspector(worker.redis).status().orElseThrow().poll().nextRead();
    }
}
