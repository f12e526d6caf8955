package io.boardpool.worker.rendezvous;

import static io.boardpool.worker.poll.PollSteps.PAGE_ONE;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.feed.PollView;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import io.boardpool.worker.poll.PollSteps;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A board of one page that is too large to read for each event, with the default read interval. */
class OnePageNewsTest {
    private static final String METRICS = "/metrics";

    @AutoClose
    private final TestPool pool =
            TestPool.of(Generation.V0_3).without("--read-interval").with("--probe=events", "--backoff-base=1ms");

    private final PollSteps poll = new PollSteps(pool);
    private final List<String> oldestFirst = IntStream.range(0, 60)
            .mapToObj(i -> pool.forum.openThread("ann", "Title", "Some text to read"))
            .toList();
    private int counted;

    @Test
    void aReplyCostsOneSmallRequest() {
        SteppedWorker worker = poll.load();
        takeReads();

        String reply = replyAndAwait(worker);

        assertThat(worker.news()).containsExactly("added replies " + reply);
        assertThat(takeReads()).containsExactly("/board.json?limit=7&offset=26");
    }

    @Test
    void aReplyThatACacheHidesFromTheNewsIsFoundByAScan() {
        SteppedWorker worker = poll.load();
        takeReads();
        AtomicInteger pages = new AtomicInteger();
        poll.onPages((arrival, page) -> pages.getAndIncrement() > 0
                ? page.get()
                : Answer.json(200, page.get().body().replaceFirst("\\{\"reply_id[^]]*]", "]")));

        String reply = pool.forum.reply(oldestFirst.get(30), "bob", "Hello");
        worker.pollUntil(() -> !worker.news().isEmpty());

        assertThat(worker.news()).containsExactly("added replies " + reply);
        assertThat(takeReads()).containsExactly("/board.json?limit=7&offset=26", PAGE_ONE);
    }

    @Test
    void theProxyExpectsNoReadDuringTheGapOfTheNews() {
        SteppedWorker worker = afterNews("--read-gap=1h");
        pool.redis().hdel(pool.key(Key.POLL), "earliest_read_ms");
        pool.redis().hset(pool.key(Key.POLL), "news_wanted", "[\"\"]");
        assertThat(PollView.load(worker.runtime.redis()).readsWithin(Duration.ofSeconds(2)))
                .isFalse();

        pool.redis().hset(pool.key(Key.POLL), "force_read", "1");
        assertThat(PollView.load(worker.runtime.redis()).readsWithin(Duration.ofSeconds(2)))
                .isTrue();
    }

    @Test
    void theNewsShowsARepeatedIntroduction() {
        pool.forum.introduce("cat", "first");
        SteppedWorker worker = poll.load();

        pool.forum.introduce("cat", "second");
        replyAndAwait(worker);

        assertThat(worker.news()).contains("changed introductions cat");
    }

    @Test
    void matchingCountersPutTheScanOffForHalfAnHourAtMost() {
        SteppedWorker worker = afterNews();
        long latestMs = pool.number(Key.POLL, "complete_read_ms")
                + Duration.ofMinutes(30).toMillis();
        pool.forum.setStatus(oldestFirst.get(1), "closed");
        pool.forum.setStatus(oldestFirst.get(0), "open");

        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(takeReads()).containsExactly(METRICS);
        for (int checks = 0; checks < 6 && worker.news().size() == 1; checks++) {
            assertThat(pool.number(Key.POLL, "next_read_ms")).isLessThanOrEqualTo(latestMs);
            worker.scheduledRead();
        }

        assertThat(worker.news())
                .contains("changed threads " + oldestFirst.get(0), "changed threads " + oldestFirst.get(1));
        assertThat(takeReads()).containsOnlyOnce(PAGE_ONE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"status", "thread", "reply", "introduction"})
    void aChangeWithoutAnEventIsFoundAtTheFirstScheduledRead(String kind) {
        pool.forum.reply(oldestFirst.get(5), "bob", "An older reply");
        pool.forum.introduce("cat", "first");
        SteppedWorker worker = afterNews();
        switch (kind) {
            case "status" -> pool.forum.setStatus(oldestFirst.get(0), "resolved");
            case "thread" -> pool.forum.removeThread(oldestFirst.get(0));
            case "reply" -> pool.forum.removeReply(oldestFirst.get(5), 0);
            default -> pool.forum.introduce("cat", "second");
        }

        assertThat(worker.scheduledRead()).isEmpty();

        assertThat(worker.news()).hasSize(2);
        assertThat(takeReads()).containsExactly(METRICS, PAGE_ONE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gone", "nonsense", "cached"})
    void countersThatCannotBeTrustedPutNothingOff(String fault) {
        SteppedWorker worker = afterNews();
        pool.on(METRICS, (arrival, own) -> switch (fault) {
            case "gone" -> Answer.text(404, "");
            case "nonsense" -> Answer.json(200, "{}");
            default -> own.get().withHeader("Age", "20");
        });

        assertThat(worker.scheduledRead()).isEmpty();

        assertThat(takeReads()).containsExactly(METRICS, PAGE_ONE);
    }

    @Test
    void countersThatRobotsTxtForbidsAreNotAskedFor() {
        pool.serve("/robots.txt", Answer.text(200, "User-agent: *\nDisallow: /metrics\n"));

        assertThat(afterNews().scheduledRead()).isEmpty();

        assertThat(takeReads()).containsExactly(PAGE_ONE);
    }

    @Test
    void anOperatorsReadIntervalGetsAScanEachTime() {
        assertThat(afterNews("--read-interval=5m-15m").scheduledRead()).isEmpty();

        assertThat(takeReads()).containsExactly(PAGE_ONE);
    }

    @Test
    void aForcedReadIsAScan() {
        SteppedWorker worker = afterNews();

        pool.redis().hset(pool.key(Key.POLL), "force_read", "1");
        worker.awaitRead();

        assertThat(takeReads()).containsExactly(PAGE_ONE);
    }

    /** A leader that has published one reply since its scan. The oldest thread is closed. */
    private SteppedWorker afterNews(String... flags) {
        pool.forum.setStatus(oldestFirst.get(0), "closed");
        SteppedWorker worker = poll.load(flags);
        replyAndAwait(worker);
        takeReads();
        return worker;
    }

    private String replyAndAwait(SteppedWorker worker) {
        String reply = pool.forum.reply(oldestFirst.get(30), "bob", "Hello");
        worker.pollUntil(() -> worker.news().contains("added replies " + reply));
        return reply;
    }

    /** The targets of /board.json and /metrics since the last call. */
    private List<String> takeReads() {
        List<String> all = poll.targets().stream()
                .filter(target -> target.startsWith("/board.json") || target.equals(METRICS))
                .toList();
        List<String> fresh = all.subList(counted, all.size());
        counted = all.size();
        return fresh;
    }
}
