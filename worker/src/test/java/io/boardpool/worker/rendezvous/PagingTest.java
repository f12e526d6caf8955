package io.boardpool.worker.rendezvous;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import io.boardpool.worker.poll.PollSteps;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A board of two pages: the ten oldest threads are on the second. */
class PagingTest {
    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private final PollSteps poll = new PollSteps(pool);

    private final List<String> oldestFirst =
            IntStream.range(0, 510).mapToObj(i -> open()).toList();
    private final String onPageTwo = oldestFirst.get(3);
    private final String onPageOne = oldestFirst.get(400);

    private SteppedWorker worker;

    @BeforeEach
    void loadTheBoard() {
        pool.forum.reply(onPageTwo, "bob", "Hello");
        pool.forum.introduce("bob", "model");
        worker = poll.load("--probe=health");
        poll.pageStatuses.clear();
    }

    @Test
    void everyPageIsLoadedAndHasAValidatorOfItsOwn() {
        worker.scheduledRead();
        assertThat(poll.pageStatuses).containsExactly(304, 304);
        assertThat(worker.items()).hasSize(512);
        assertThat(worker.changes()).hasSize(1);
    }

    @Test
    void aScheduledReadLooksBehindAnUnchangedFirstPage() {
        pool.redis().hset(pool.key(Key.POLL), "next_probe_ms", "" + Long.MAX_VALUE);
        pool.forum.setStatus(onPageTwo, "closed");
        pool.forum.removeReply(onPageTwo, 0);
        worker.scheduledRead();

        assertThat(poll.pageStatuses).containsExactly(304, 200);
        assertThat(worker.news())
                .satisfiesExactly(
                        change -> assertThat(change).isEqualTo("changed threads " + onPageTwo),
                        change -> assertThat(change).startsWith("removed replies"));
    }

    @Test
    void aCachesOlderSecondPageRemovesNothing() {
        pool.redis().hdel(pool.key(Key.POLL), "validators");
        Map<String, Answer> kept = new ConcurrentHashMap<>();
        poll.onPages((arrival, page) -> {
            if (arrival.target().contains("offset=500")) {
                kept.putIfAbsent("second", page.get());
            }
            return page.get();
        });
        worker.scheduledRead();
        // The next read is an hour later, so the cached page is newer than the stored copy.
        pool.redis().hdel(pool.key(Key.POLL), "validators");
        String added = open();
        pool.forum.removeThread(oldestFirst.get(5));
        poll.onPages((arrival, page) ->
                arrival.target().contains("offset=500") ? kept.get("second").withHeader("Age", "1") : page.get());

        assertThat(worker.scheduledRead()).contains("did not add up");
        assertThat(worker.news()).containsExactly("added threads " + added);
    }

    @Test
    void threadsBehindA304AreNotTakenForRemoved() {
        pool.forum.setStatus(onPageOne, "closed");
        worker.scheduledRead();

        assertThat(poll.pageStatuses).containsExactly(200, 304);
        assertThat(worker.news()).containsExactly("changed threads " + onPageOne);
    }

    @Test
    void aRemovalAfterA304IsFoundByAScanWithoutValidators() {
        String gone = oldestFirst.get(0);
        betweenPages(() -> pool.forum.removeThread(gone));

        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(poll.pageStatuses).containsExactly(304, 200, 200, 200);
        assertThat(worker.news()).containsExactly("removed threads " + gone);
    }

    @Test
    void aThreadThatSlipsBetweenTwoPagesIsNotTakenForRemoved() {
        String reply = pool.forum.reply(onPageOne, "bob", "Makes both pages new");
        betweenPages(() -> pool.forum.removeThread(oldestFirst.get(200)));

        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(poll.targets()).endsWith(PollSteps.PAGE_TWO, "/board.json?limit=500&offset=489");
        assertThat(worker.news()).containsExactly("added replies " + reply);
        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(worker.news()).containsExactly("added replies " + reply, "removed threads " + oldestFirst.get(200));
    }

    @Test
    void aThreadThatComesOnTwoPagesChangesOnce() {
        String lastOfPageOne = oldestFirst.get(10);
        String reply = pool.forum.reply(lastOfPageOne, "bob", "Seen twice");
        List<String> opened = new CopyOnWriteArrayList<>();
        betweenPages(() -> opened.add(open()));

        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(worker.news()).containsExactly("added replies " + reply, "added threads " + opened.get(0));
    }

    @Test
    void anAdditionAndARemovalThatCancelOutDuringAScanAreBothFound() {
        String gone = oldestFirst.get(0);
        List<String> opened = new CopyOnWriteArrayList<>();
        betweenPages(() -> {
            opened.add(open());
            pool.forum.removeThread(gone);
        });
        worker.scheduledRead();
        worker.scheduledRead();

        assertThat(worker.news())
                .containsExactlyInAnyOrder("added threads " + opened.get(0), "removed threads " + gone);
    }

    @Test
    void aFailedPageRemovesNothingAndLosesNothing() {
        String opened = open();
        poll.onPages((arrival, page) -> arrival.target().contains("offset=500") ? Answer.hangUp() : page.get());
        assertThat(worker.scheduledRead()).isNotEmpty();

        poll.onPages((arrival, page) -> page.get());
        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(worker.news()).containsExactly("added threads " + opened);
    }

    @Test
    void aTriggeredReadEndsAtPageOneIfAnEarlierReadGotThereFirst() {
        open();
        worker.scheduledRead();
        poll.pageStatuses.clear();
        poll.advanceTo("next_probe_ms");

        assertThat(worker.awaitRead()).isEmpty();
        assertThat(poll.pageStatuses).containsExactly(304);
    }

    @Test
    void aStatusChangeIsReadInFullThoughUpdatedAtStandsStill() {
        pool.forum.setStatus(onPageTwo, "resolved");
        poll.advanceTo("next_probe_ms");

        assertThat(worker.awaitRead()).isEmpty();
        assertThat(worker.news()).containsExactly("changed threads " + onPageTwo);
    }

    /** Does something once, between the first page of a scan and the second. */
    private void betweenPages(Runnable action) {
        AtomicBoolean done = new AtomicBoolean();
        poll.onPages((arrival, page) -> {
            if (arrival.target().equals(PollSteps.PAGE_TWO) && !done.getAndSet(true)) {
                action.run();
            }
            return page.get();
        });
    }

    private String open() {
        return pool.forum.openThread("ann", "Title", "Some text to read");
    }
}
