package io.boardpool.worker.poll;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PollerTest {
    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private final PollSteps poll = new PollSteps(pool);

    private final String thread = pool.forum.openThread("ann", "First", "The first thread");

    private SteppedWorker worker;

    @Test
    void theFirstReadLoadsSilentlyAndEndsInOneBaseline() {
        pool.forum.reply(thread, "bob", "Hello");
        pool.forum.introduce("bob", "model");
        worker = poll.load();

        assertThat(worker.changes()).extracting(Change::type).containsExactly(ChangeType.BASELINE);
        assertThat(worker.items()).extracting(Item::kind).containsExactlyInAnyOrder(ItemKind.values());
    }

    @Test
    void aFollowerSendsNothing() {
        worker = pool.stepped();
        worker.pollAWhile();
        assertThat(poll.requests("/")).isZero();
    }

    @Test
    void newItemsComeInTheOrderTheyWereMade() {
        worker = poll.load();
        String early = pool.forum.reply(thread, "bob", "Early");
        String second = pool.forum.openThread("bob", "Second", "The second thread");
        pool.forum.introduce("cat", "model");
        String late = pool.forum.reply(thread, "cat", "Late");
        pool.forum.setStatus(thread, "resolved");
        worker.scheduledRead();

        assertThat(worker.news())
                .containsExactly(
                        "added replies " + early,
                        "added threads " + second,
                        "added introductions cat",
                        "added replies " + late,
                        "changed threads " + thread);
    }

    @Test
    void aBodyThatIsNotABoardIsAnErrorAndChangesNothing() {
        worker = poll.load();
        Map<String, String> items = pool.hash(Key.ITEMS);
        List<String> bodies = List.of(
                "",
                "<html>Just a moment</html>",
                "null",
                "[]",
                "{}",
                "{'detail':'busy'}",
                "{'threads':null}",
                "{'threads':{}}",
                "{'threads':[",
                "{'threads':[{'thread_id':'new'}",
                "{'threads':[]",
                "{'threads':[]}<html>",
                "{'threads':[{'body':'a stray ' quote'},{'body':'and ' another'}]}",
                "{'threads':[{'thread_id':'new'} {'thread_id':'other'}]}",
                "{'threads':[]}{}",
                "{'threads':[],'next_offset':500}");

        for (String body : bodies) {
            poll.onPages((arrival, page) -> Answer.json(200, body.replace('\'', '"')));
            assertThat(worker.scheduledRead()).as(body).contains("/board.json");
            assertThat(pool.hash(Key.ITEMS)).as(body).isEqualTo(items);
        }

        poll.onPages((arrival, page) -> page.get());
        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(worker.news()).isEmpty();
    }

    @Test
    void a304ThatNobodyAskedForIsNoBaseline() {
        poll.onPages((arrival, page) -> new Answer(304, Map.of(), ""));
        worker = pool.stepped().lead();

        assertThat(worker.awaitRead()).contains("304");
        assertThat(worker.changes()).isEmpty();
    }

    @Test
    void anUnchangedBoardCostsA304() {
        worker = poll.load();
        worker.scheduledRead();
        worker.scheduledRead();
        assertThat(poll.pageStatuses).containsExactly(200, 304, 304);
    }

    @Test
    void aReplyThatGainsAnIdIsTheSameReply() {
        pool.useRules(TestPool.unlimited(Generation.V0_2));
        String reply = pool.forum.reply(thread, "bob", "Hello");
        worker = poll.load();
        pool.useRules(TestPool.unlimited(Generation.V0_3));
        worker.scheduledRead();

        assertThat(worker.news()).noneMatch(change -> change.contains("replies"));
        assertThat(worker.items()).extracting(Item::id).contains(reply);
    }

    @Test
    void twinRepliesAndOddValuesLookTheSameToTheNextLeader() {
        String twin = "{'agent_id':'bob','body':'+1','created_at':'2026-01-01T00:00:00Z'}";
        String body = "{'threads':[{'thread_id':'t\\ud800','new':[NaN,1e0,1.50,-0.0,1e400,'\\udc00',{}],'replies':["
                + twin + "," + twin + "]}]}";
        poll.onPages((arrival, page) -> Answer.json(200, body.replace('\'', '"')));
        worker = poll.load();
        poll.onPages((arrival, page) ->
                Answer.json(200, body.replace("00Z", "00.000000+00:00").replace('\'', '"')));
        replaceLeader();

        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(worker.items()).extracting(Item::id).hasSize(3).doesNotHaveDuplicates();
        assertThat(worker.news()).isEmpty();
    }

    @Test
    void aNewLeaderCausesNoExtraRequest() {
        worker = poll.load("--probe=health");
        worker.pollAWhile();
        long requests = poll.requests("/");
        replaceLeader("--probe=health");
        worker.pollAWhile();

        assertThat(poll.requests("/")).isEqualTo(requests);
    }

    @Test
    void whatALeaderReadsAfterItIsDeposedIsLeftToItsSuccessor() {
        worker = poll.load();
        String reply = pool.forum.reply(thread, "bob", "Hello");
        poll.onPages((arrival, page) -> {
            pool.redis().del(pool.key(Key.LOCK));
            return page.get();
        });
        poll.advanceTo("next_read_ms");
        worker.pollAWhile();
        assertThat(poll.requests("/board.json")).isEqualTo(2);
        assertThat(worker.news()).isEmpty();

        poll.onPages((arrival, page) -> page.get());
        replaceLeader();
        worker.scheduledRead();
        assertThat(worker.news()).containsExactly("added replies " + reply);
    }

    @Test
    void aCounterThatMovesTriggersAReadAndAQuietProbeDoesNot() {
        worker = poll.load("--probe=health");
        probe();
        assertThat(poll.requests("/board.json")).isOne();

        String second = pool.forum.openThread("bob", "Second", "The second thread");
        probe();
        assertThat(worker.news()).containsExactly("added threads " + second);
    }

    @Test
    void aTriggeredReadWaitsForTheGap() {
        worker = poll.load("--probe=health", "--read-gap=30m");
        pool.forum.openThread("bob", "Second", "The second thread");
        probe();
        assertThat(poll.requests("/board.json")).isOne();

        poll.advanceTo("earliest_read_ms");
        assertThat(worker.awaitRead()).isEmpty();
        assertThat(worker.news()).hasSize(1);
    }

    @Test
    void aHealthyProbeDoesNotResetAFailingRead() {
        // A first failure is retried as soon as its hold ends, so the gap must keep the read back.
        worker = poll.load("--probe=health", "--read-gap=30m");
        poll.onPages((arrival, page) -> Answer.text(500, "oops"));
        for (int failures = 1; failures <= 4; failures++) {
            assertThat(worker.scheduledRead()).contains("500");

            pool.clearHolds();
            probe();
            assertThat(poll.requests("/board.json")).isEqualTo(1 + failures);
            assertThat(pool.hash(Key.POLL)).containsEntry("read_failures", "" + failures);
            assertThat(pool.hash(Key.POLL).containsKey("read_failing")).isEqualTo(failures >= 3);
        }

        poll.onPages((arrival, page) -> page.get());
        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(pool.hash(Key.POLL)).doesNotContainKeys("read_failures", "read_failing");
    }

    @Test
    void afterDataLossTheLeaderPublishesANewBaselineAndNoHistory() {
        worker = poll.load();
        pool.loseData();
        worker.beat();
        pool.redis().del(pool.key(Key.QUARANTINE));
        replaceLeader();

        assertThat(worker.awaitRead()).isEmpty();
        assertThat(worker.changes()).extracting(Change::type).containsExactly(ChangeType.BASELINE);
        assertThat(worker.items()).hasSize(1);
    }

    /** Stops the leader and lets a new worker take over its pool. */
    private void replaceLeader(String... flags) {
        worker.close();
        worker = pool.stepped(flags).lead();
    }

    private void probe() {
        long probes = poll.requests("/health");
        poll.advanceTo("next_probe_ms");
        worker.pollUntil(() -> poll.requests("/health") > probes);
        worker.pollAWhile();
    }
}
