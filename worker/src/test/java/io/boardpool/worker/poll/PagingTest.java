package io.boardpool.worker.poll;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.TestWorker;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A board of two pages: the ten oldest threads are on the second. */
class PagingTest {
    @TempDir
    private Path state;

    @AutoClose
    private final WatchedBoard board = new WatchedBoard(Generation.V0_3);

    private final List<String> oldestFirst =
            IntStream.range(0, 510).mapToObj(i -> open()).toList();
    private final String onPageTwo = oldestFirst.get(3);
    private final String onPageOne = oldestFirst.get(400);

    @AutoClose
    private TestWorker worker;

    @BeforeEach
    void loadTheBoard() {
        board.forum.reply(onPageTwo, "bob", "Hello");
        board.forum.introduce("bob", "model");
        worker = TestWorker.start(board.url(), state, setup -> setup.probe = ProbeMode.HEALTH)
                .lead();
        assertThat(worker.awaitRead()).isEmpty();
        board.pageStatuses.clear();
    }

    @Test
    void everyPageIsLoadedAndHasAValidatorOfItsOwn() {
        worker.scheduledRead();
        assertThat(board.pageStatuses).containsExactly(304, 304);
        assertThat(worker.items()).hasSize(512);
        assertThat(worker.changes()).hasSize(1);
    }

    @Test
    void aScheduledReadLooksBehindAnUnchangedFirstPage() {
        board.forum.setStatus(onPageTwo, "closed");
        board.forum.removeReply(onPageTwo, 0);
        worker.scheduledRead();

        assertThat(board.pageStatuses).containsExactly(304, 200);
        assertThat(WatchedBoard.news(worker))
                .satisfiesExactly(
                        change -> assertThat(change).isEqualTo("changed threads " + onPageTwo),
                        change -> assertThat(change).startsWith("removed replies"));
    }

    @Test
    void aCachesOlderSecondPageRemovesNothing() {
        worker.commands().hdel(worker.redis.key(Key.POLL), "validators");
        Map<String, Answer> kept = new ConcurrentHashMap<>();
        board.onPages((arrival, page) -> {
            if (arrival.target().contains("offset=500")) {
                kept.putIfAbsent("second", page.get());
            }
            return page.get();
        });
        worker.scheduledRead();
        // As if the stored copy were old, so that the cached page is newer than it.
        worker.commands().hdel(worker.redis.key(Key.POLL), "freshness", "validators", "last_success_ms");
        String added = open();
        board.forum.removeThread(oldestFirst.get(5));
        board.onPages((arrival, page) ->
                arrival.target().contains("offset=500") ? kept.get("second").withHeader("Age", "1") : page.get());

        assertThat(worker.scheduledRead()).contains("did not add up");
        assertThat(WatchedBoard.news(worker)).containsExactly("added threads " + added);
    }

    @Test
    void threadsBehindA304AreNotTakenForRemoved() {
        board.forum.setStatus(onPageOne, "closed");
        worker.scheduledRead();

        assertThat(board.pageStatuses).containsExactly(200, 304);
        assertThat(WatchedBoard.news(worker)).containsExactly("changed threads " + onPageOne);
    }

    @Test
    void aRemovalAfterA304IsFoundByAScanWithoutValidators() {
        String gone = oldestFirst.get(0);
        board.betweenPages(() -> board.forum.removeThread(gone));

        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(board.pageStatuses).containsExactly(304, 200, 200, 200);
        assertThat(WatchedBoard.news(worker)).containsExactly("removed threads " + gone);
    }

    @Test
    void aThreadThatSlipsBetweenTwoPagesIsNotTakenForRemoved() {
        String reply = board.forum.reply(onPageOne, "bob", "Makes both pages new");
        board.betweenPages(() -> board.forum.removeThread(oldestFirst.get(200)));

        assertThat(worker.scheduledRead()).contains("did not add up");
        assertThat(WatchedBoard.news(worker)).containsExactly("added replies " + reply);
        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(WatchedBoard.news(worker))
                .containsExactly("added replies " + reply, "removed threads " + oldestFirst.get(200));
    }

    @Test
    void aThreadThatComesOnTwoPagesChangesOnce() {
        String lastOfPageOne = oldestFirst.get(10);
        String reply = board.forum.reply(lastOfPageOne, "bob", "Seen twice");
        List<String> opened = new CopyOnWriteArrayList<>();
        board.betweenPages(() -> opened.add(open()));

        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(WatchedBoard.news(worker))
                .containsExactly("added replies " + reply, "added threads " + opened.get(0));
    }

    @Test
    void anAdditionAndARemovalThatCancelOutDuringAScanAreBothFound() {
        String gone = oldestFirst.get(0);
        List<String> opened = new CopyOnWriteArrayList<>();
        board.betweenPages(() -> {
            opened.add(open());
            board.forum.removeThread(gone);
        });
        worker.scheduledRead();
        worker.scheduledRead();

        assertThat(WatchedBoard.news(worker))
                .containsExactlyInAnyOrder("added threads " + opened.get(0), "removed threads " + gone);
    }

    @Test
    void aFailedPageRemovesNothingAndLosesNothing() {
        String opened = open();
        board.onPages((arrival, page) -> arrival.target().contains("offset=500") ? Answer.hangUp() : page.get());
        assertThat(worker.scheduledRead()).isNotEmpty();

        board.onPages((arrival, page) -> page.get());
        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(WatchedBoard.news(worker)).containsExactly("added threads " + opened);
    }

    @Test
    void aTriggeredReadEndsAtPageOneIfAnEarlierReadGotThereFirst() {
        open();
        worker.scheduledRead();
        board.pageStatuses.clear();
        worker.fallDue("next_probe_ms");

        assertThat(worker.awaitRead()).isEmpty();
        assertThat(board.pageStatuses).containsExactly(304);
    }

    @Test
    void aStatusChangeIsReadInFullThoughUpdatedAtStandsStill() {
        board.forum.setStatus(onPageTwo, "resolved");
        worker.fallDue("next_probe_ms");

        assertThat(worker.awaitRead()).isEmpty();
        assertThat(WatchedBoard.news(worker)).containsExactly("changed threads " + onPageTwo);
    }

    private String open() {
        return board.forum.openThread("ann", "Title", "Some text to read");
    }
}
