package io.boardpool.worker.poll;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import io.boardpool.worker.loop.RepeatingTask;
import io.boardpool.worker.run.BoardRuntime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What others write to the {@code poll} hash, and what the leader may write. */
class ScheduleTest {

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private final PollSteps poll = new PollSteps(pool);

    private SteppedWorker worker;

    @Test
    void aForceReadThatIsSetJustBeforeATriggeredReadOutlivesIt() {
        worker = poll.load();
        BoardRuntime runtime = worker.runtime;
        FeedWriter writer = new FeedWriter(worker.redis, Duration.ofHours(1));
        RepeatingTask task = worker.process.scheduler().newTask("poll");
        BoardReader reader = new BoardReader(
                runtime.settings().profile().reads(),
                runtime.settings().poll(),
                new LeaderRequests(runtime.gateway().budget(), runtime.gateway(), task, Runnable::run, pool.clock),
                writer,
                new Publisher(new Feed(worker.redis), writer, task));
        set("probe_seen", "something new");
        PollState triggered = writer.load(term());
        set("force_read", "1");
        reader.tryRead(reader.nextTurn(triggered, triggered.nowMs()).orElseThrow());

        assertThat(poll.requests("/board.json")).isEqualTo(2);
        worker.pollAWhile();
        assertThat(poll.requests("/board.json")).isEqualTo(3);
    }

    @Test
    void theStatusGivesTheTimeAtWhichTheLeaderWillRead() {
        worker = poll.load("--read-gap=30m");
        assertThat(nextRead()).isEqualTo(time("next_read_ms"));

        withEachReasonToRead(() -> assertThat(nextRead()).isEqualTo(time("earliest_read_ms")));
        poll.advanceTo("earliest_read_ms");
        withEachReasonToRead(() -> assertThat(worker.summary()).containsEntry("next_read", "as soon as possible"));

        set("blocked", "robots.txt disallows it");
        assertThat(worker.summary()).containsEntry("next_read", "none");
    }

    @Test
    void aLeaderThatIsDeposedWhileItReadsRobotsTxtDoesNotStoreIt() {
        worker = poll.load();
        String before = new PublishedRulesStore(worker.redis).robots();
        pool.on("/robots.txt", (arrival, own) -> {
            pool.redis().del(pool.key(Key.LOCK));
            return Answer.text(200, "User-agent: *\nDisallow: /late\n");
        });
        poll.advanceTo("next_robots_ms");
        worker.pollAWhile();

        assertThat(poll.requests("/robots.txt")).isEqualTo(2);
        assertThat(new PublishedRulesStore(worker.redis).robots()).isEqualTo(before);
    }

    @Test
    void aDeposedLeaderDoesNotStoreLimits() {
        worker = poll.load();
        Term term = term();
        pool.redis().del(pool.key(Key.LOCK));

        assertThatThrownBy(() -> new PublishedRulesStore(worker.redis).publish(term, Map.of(), "late"))
                .isInstanceOf(NotLeaderException.class);
        assertThat(pool.hash(Key.LIMITS)).doesNotContainEntry("note", "late");
    }

    private void withEachReasonToRead(Runnable check) {
        for (String reason : List.of("force_read", "probe_seen")) {
            set(reason, "1");
            check.run();
            pool.redis().hdel(pool.key(Key.POLL), reason);
        }
    }

    private Term term() {
        return worker.runtime.election().term().orElseThrow();
    }

    private void set(String field, String value) {
        pool.redis().hset(pool.key(Key.POLL), field, value);
    }

    private Instant time(String field) {
        return Instant.ofEpochMilli(Long.parseLong(poll.field(field)));
    }

    private Instant nextRead() {
        return new Inspector(worker.redis).status().orElseThrow().poll().nextRead();
    }
}
