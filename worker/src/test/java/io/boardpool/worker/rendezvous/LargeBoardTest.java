package io.boardpool.worker.rendezvous;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.Post;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.ReadTicket;
import io.boardpool.coordinator.feed.PollView;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.Interceptor;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import io.boardpool.worker.poll.PollSteps;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A board of five pages. */
class LargeBoardTest {
    private static final String PAGE_FOUR = "/board.json?limit=500&offset=1500";

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private final PollSteps poll = new PollSteps(pool);
    private final List<String> oldestFirst =
            IntStream.range(0, 2100).mapToObj(i -> open()).toList();
    private int counted;

    @Test
    void aLoadGoesOnAtThePageThatFailedUnderANewLeaderAndShowsHowFarItIs() {
        failPageFour();
        SteppedWorker worker = pool.stepped().lead();
        assertThat(worker.awaitRead()).contains("502");
        assertThat(worker.summary().toString()).contains("loading: 3 pages, 1500 of 2100 threads");
        worker.close();
        poll.onPages((arrival, page) -> page.get());
        takePages();

        SteppedWorker next = pool.stepped().lead();
        assertThat(next.scheduledRead()).isEmpty();

        assertThat(takePages()).containsExactly(PAGE_FOUR, "/board.json?limit=500&offset=2000");
        assertThat(next.items()).hasSize(2100);
        assertThat(next.changes()).extracting(Change::type).containsExactly(ChangeType.BASELINE);
        assertThat(pool.hash(Key.POLL)).doesNotContainKeys("scan_progress", "scan_steps", "read_failures");
    }

    @Test
    void aLoadMissesNoThreadThoughOneIsRemovedBeforeEveryPage() {
        Deque<String> newestLast = new ArrayDeque<>(oldestFirst);
        poll.onPages((arrival, page) -> {
            pool.forum.removeThread(newestLast.removeLast());
            return page.get();
        });

        SteppedWorker worker = poll.load();

        assertThat(worker.items()).extracting(Item::id).containsAll(newestLast);
        assertThat(takePages()).hasSizeLessThanOrEqualTo(6);
        assertThat(poll.field("odd_warning")).isEmpty();
    }

    @Test
    void aReplyCostsOneSmallRequest() {
        SteppedWorker worker = poll.load("--probe=events");
        takePages();

        String reply = pool.forum.reply(oldestFirst.get(700), "bob", "Hello");
        worker.pollUntil(() -> !worker.news().isEmpty());

        assertThat(worker.news()).containsExactly("added replies " + reply);
        assertThat(takePages()).containsExactly("/board.json?limit=7&offset=1396");
    }

    @Test
    void aNamedThreadIsFoundThoughOthersWereOpenedAndRemoved() {
        SteppedWorker worker = poll.load("--probe=events");
        oldestFirst.subList(1000, 1200).forEach(pool.forum::removeThread);
        takePages();

        String opened = open();
        String reply = pool.forum.reply(oldestFirst.get(700), "bob", "Hello");
        worker.pollUntil(() -> worker.news().size() == 2);

        assertThat(worker.news()).containsExactly("added threads " + opened, "added replies " + reply);
        assertThat(takePages()).hasSize(3).noneMatch(target -> target.contains("limit=500"));
    }

    @Test
    void aNamedThreadThatIsNowhereCallsForAScan() {
        SteppedWorker worker = poll.load("--probe=events");
        String thread = oldestFirst.get(700);
        pool.forum.reply(thread, "bob", "Hello");
        pool.forum.removeThread(thread);

        worker.pollUntil(() -> !worker.news().isEmpty());

        assertThat(worker.news()).containsExactly("removed threads " + thread);
    }

    @Test
    void thePoolsOwnPostIsFetchedWithoutAScanAndThenCountsAsShown() {
        SteppedWorker worker = poll.load();
        takePages();

        worker.send(Post.status("ann", oldestFirst.get(700), "closed", null));
        worker.pollUntil(() -> !worker.news().isEmpty());

        assertThat(worker.news()).containsExactly("changed threads " + oldestFirst.get(700));
        assertThat(takePages()).containsExactly("/board.json?limit=7&offset=1396");
        assertThat(PollView.load(worker.redis).copy().shows(pool.number(Key.POLL, "posted_ms")))
                .isTrue();
    }

    @Test
    void newsGoesAheadOfAStoppedScanWhichThenRemovesOnlyWhatIsGone() {
        SteppedWorker worker = poll.load();
        pool.forum.removeThread(oldestFirst.get(2000));
        poll.onPages((arrival, page) -> arrival.target().equals(PAGE_FOUR) ? Answer.text(200, "<html>") : page.get());
        assertThat(worker.scheduledRead()).contains("not a board");

        String opened =
                worker.send(Post.thread("bob", "New", "Opened behind the scan")).item();
        worker.pollUntil(() -> !worker.news().isEmpty());
        worker.close();
        poll.onPages((arrival, page) -> page.get());
        SteppedWorker next = pool.stepped().lead();
        takePages();
        assertThat(next.scheduledRead()).isEmpty();

        assertThat(takePages()).hasSize(2);
        assertThat(next.news()).containsExactly("added threads " + opened, "removed threads " + oldestFirst.get(2000));
    }

    @Test
    void aScanThatLostSightOfAnOddRecordWithItsLeaderRemovesNothing() {
        SteppedWorker worker = poll.load();
        String odd = "\"thread_id\":\"" + oldestFirst.get(2000) + "\"";
        Interceptor spoil =
                (arrival, page) -> Answer.json(200, page.get().body().replace(odd, "\"thread_id\":null"));
        pool.redis().hdel(pool.key(Key.POLL), "validators");
        poll.onPages((arrival, page) ->
                arrival.target().equals(PAGE_FOUR) ? Answer.text(502, "") : spoil.answer(arrival, page));
        assertThat(worker.scheduledRead()).contains("502");
        worker.close();
        poll.onPages(spoil);

        SteppedWorker next = pool.stepped().lead();
        next.scheduledRead();
        next.pollUntil(() -> !poll.field("odd_warning").isEmpty());

        assertThat(next.news()).isEmpty();
    }

    @Test
    void aScanLeavesAgentsAShareOfTheBudget() {
        SteppedWorker worker = pool.stepped("--get-limit=8").lead();

        worker.pollAWhile();

        assertThat(poll.field("scan_progress")).startsWith("loading");
        try (ReadTicket ticket = worker.runtime.gateway().budget().queue("agent", "")) {
            assertThat(ticket.tryAcquire(Duration.ZERO, "")).isInstanceOf(Grant.Granted.class);
        }
    }

    private void failPageFour() {
        poll.onPages((arrival, page) -> arrival.target().equals(PAGE_FOUR) ? Answer.text(502, "") : page.get());
    }

    /** The targets of /board.json since the last call. */
    private List<String> takePages() {
        List<String> all =
                pool.arrivals("/board.json").stream().map(Arrival::target).toList();
        List<String> fresh = all.subList(counted, all.size());
        counted = all.size();
        return fresh;
    }

    private String open() {
        return pool.forum.openThread("ann", "Title", "Some text to read");
    }
}
