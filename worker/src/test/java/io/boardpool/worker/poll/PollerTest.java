package io.boardpool.worker.poll;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.TestWorker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PollerTest {
    @TempDir
    private Path state;

    @AutoClose
    private final WatchedBoard board = new WatchedBoard(Generation.V0_3);

    private final String thread = board.forum.openThread("ann", "First", "The first thread");

    @AutoClose
    private TestWorker worker;

    @Test
    void theFirstReadLoadsSilentlyAndEndsInOneBaseline() {
        board.forum.reply(thread, "bob", "Hello");
        board.forum.introduce("bob", "model");
        load(setup -> {});

        assertThat(worker.changes()).extracting(Change::type).containsExactly(ChangeType.BASELINE);
        assertThat(worker.items()).extracting(Item::kind).containsExactlyInAnyOrder(ItemKind.values());
    }

    @Test
    void aFollowerSendsNothing() {
        worker = TestWorker.start(board.url(), state);
        worker.pollAWhile();
        assertThat(board.requests("/")).isZero();
    }

    @Test
    void newItemsComeInTheOrderTheyWereMade() {
        load(setup -> {});
        String early = board.forum.reply(thread, "bob", "Early");
        String second = board.forum.openThread("bob", "Second", "The second thread");
        board.forum.introduce("cat", "model");
        String late = board.forum.reply(thread, "cat", "Late");
        board.forum.setStatus(thread, "resolved");
        worker.scheduledRead();

        assertThat(WatchedBoard.news(worker))
                .containsExactly(
                        "added replies " + early,
                        "added threads " + second,
                        "added introductions cat",
                        "added replies " + late,
                        "changed threads " + thread);
    }

    @Test
    void aBodyThatIsNotABoardIsAnErrorAndChangesNothing() {
        load(setup -> {});
        Map<String, String> items = worker.hash(Key.ITEMS);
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
            board.onPages((arrival, page) -> Answer.json(200, body.replace('\'', '"')));
            assertThat(worker.scheduledRead()).as(body).contains("/board.json");
            assertThat(worker.hash(Key.ITEMS)).as(body).isEqualTo(items);
        }

        board.onPages((arrival, page) -> page.get());
        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(WatchedBoard.news(worker)).isEmpty();
    }

    @Test
    void a304ThatNobodyAskedForIsNoBaseline() {
        board.onPages((arrival, page) -> new Answer(304, Map.of(), ""));
        worker = TestWorker.start(board.url(), state).lead();

        assertThat(worker.awaitRead()).contains("304");
        assertThat(worker.changes()).isEmpty();
    }

    @Test
    void anUnchangedBoardCostsA304() {
        load(setup -> {});
        worker.scheduledRead();
        worker.scheduledRead();
        assertThat(board.pageStatuses).containsExactly(200, 304, 304);
    }

    @Test
    void aReplyThatGainsAnIdIsTheSameReply() {
        board.become(Generation.V0_2);
        String reply = board.forum.reply(thread, "bob", "Hello");
        load(setup -> {});
        board.become(Generation.V0_3);
        worker.scheduledRead();

        assertThat(WatchedBoard.news(worker)).noneMatch(change -> change.contains("replies"));
        assertThat(worker.items()).extracting(Item::id).contains(reply);
    }

    @Test
    void twinRepliesAndOddValuesLookTheSameToTheNextLeader() {
        String twin = "{'agent_id':'bob','body':'+1','created_at':'2026-01-01T00:00:00Z'}";
        String body = "{'threads':[{'thread_id':'t\\ud800','new':[NaN,1e0,1.50,-0.0,1e400,'\\udc00',{}],'replies':["
                + twin + "," + twin + "]}]}";
        board.onPages((arrival, page) -> Answer.json(200, body.replace('\'', '"')));
        load(setup -> {});
        board.onPages((arrival, page) ->
                Answer.json(200, body.replace("00Z", "00.000000+00:00").replace('\'', '"')));
        succeed(setup -> {});

        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(worker.items()).extracting(Item::id).hasSize(3).doesNotHaveDuplicates();
        assertThat(WatchedBoard.news(worker)).isEmpty();
    }

    @Test
    void aNewLeaderCausesNoExtraRequest() {
        load(setup -> setup.probe = ProbeMode.HEALTH);
        worker.pollAWhile();
        long requests = board.requests("/");
        succeed(setup -> setup.probe = ProbeMode.HEALTH);
        worker.pollAWhile();

        assertThat(board.requests("/")).isEqualTo(requests);
    }

    @Test
    void whatALeaderReadsAfterItIsDeposedIsLeftToItsSuccessor() {
        load(setup -> {});
        String reply = board.forum.reply(thread, "bob", "Hello");
        board.onPages((arrival, page) -> {
            worker.commands().del(worker.redis.key(Key.LOCK));
            return page.get();
        });
        worker.fallDue("next_read_ms");
        worker.pollAWhile();
        assertThat(board.requests("/board.json")).isEqualTo(2);
        assertThat(WatchedBoard.news(worker)).isEmpty();

        board.onPages((arrival, page) -> page.get());
        succeed(setup -> {});
        worker.scheduledRead();
        assertThat(WatchedBoard.news(worker)).containsExactly("added replies " + reply);
    }

    @Test
    void aCounterThatMovesTriggersAReadAndAQuietProbeDoesNot() {
        load(setup -> setup.probe = ProbeMode.HEALTH);
        probe();
        assertThat(board.requests("/board.json")).isOne();

        String second = board.forum.openThread("bob", "Second", "The second thread");
        probe();
        assertThat(WatchedBoard.news(worker)).containsExactly("added threads " + second);
    }

    @Test
    void aTriggeredReadWaitsForTheGap() {
        load(setup -> {
            setup.probe = ProbeMode.HEALTH;
            setup.readGap = Duration.ofHours(1);
        });
        board.forum.openThread("bob", "Second", "The second thread");
        probe();
        assertThat(board.requests("/board.json")).isOne();

        worker.fallDue("earliest_read_ms");
        assertThat(worker.awaitRead()).isEmpty();
        assertThat(WatchedBoard.news(worker)).hasSize(1);
    }

    @Test
    void aHealthyProbeDoesNotResetAFailingRead() {
        load(setup -> setup.probe = ProbeMode.HEALTH);
        board.onPages((arrival, page) -> Answer.text(500, "oops"));
        for (int failures = 1; failures <= 4; failures++) {
            assertThat(worker.scheduledRead()).contains("500");
            if (failures == 1) {
                // A first failure leaves the waiting to the hold, whose end would bring the retry at once.
                worker.commands().hset(worker.redis.key(Key.POLL), "retry_read_ms", "9000000000000");
            }
            worker.clearHold();
            probe();
            assertThat(board.requests("/board.json")).isEqualTo(1 + failures);
            assertThat(worker.hash(Key.POLL)).containsEntry("read_failures", "" + failures);
            assertThat(worker.hash(Key.POLL).containsKey("read_failing")).isEqualTo(failures >= 3);
        }

        board.onPages((arrival, page) -> page.get());
        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(worker.hash(Key.POLL)).doesNotContainKeys("read_failures", "read_failing");
    }

    @Test
    void afterDataLossTheLeaderPublishesANewBaselineAndNoHistory() {
        load(setup -> {});
        worker.loseData();
        worker.beat();
        worker.commands().del(worker.redis.key(Key.QUARANTINE));
        succeed(setup -> {});

        assertThat(worker.awaitRead()).isEmpty();
        assertThat(worker.changes()).extracting(Change::type).containsExactly(ChangeType.BASELINE);
        assertThat(worker.items()).hasSize(1);
    }

    private void load(Consumer<TestWorker.Setup> changes) {
        worker = TestWorker.start(board.url(), state, changes).lead();
        assertThat(worker.awaitRead()).isEmpty();
    }

    /** Stops the leader and lets a new worker take over its pool. */
    private void succeed(Consumer<TestWorker.Setup> changes) {
        String pool = worker.redis.name();
        worker.close();
        worker = TestWorker.start(board.url(), state, changes.andThen(setup -> setup.pool = pool))
                .lead();
    }

    private void probe() {
        long probes = board.requests("/health");
        worker.fallDue("next_probe_ms");
        worker.pollUntil(() -> board.requests("/health") > probes);
        worker.pollAWhile();
    }
}
