package io.boardpool.worker.poll;

import static io.boardpool.worker.poll.PollSteps.PAGE_ONE;
import static io.boardpool.worker.poll.PollSteps.PAGE_TWO;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No step waits for a permit: it returns, and a later step goes on where it stopped. */
class EmptyBudgetTest {
    private static final int LIMIT = 8;
    private static final Duration PAST_THE_WINDOW = Duration.ofSeconds(61);

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3).with("--get-limit=" + LIMIT);

    private final PollSteps poll = new PollSteps(pool);
    private SteppedWorker worker;
    private volatile int requestsBefore;

    @Test
    void aScanStopsAndGoesOnAtTheNextPageAfterAProbeThatFellDue() {
        pool.with("--probe-interval=30s");
        List<String> changes = stopAfterPageOne();

        pool.clock.advance(PAST_THE_WINDOW);
        worker.runtime.pollOnce();
        worker.runtime.pollOnce();

        assertThat(newRequests()).containsExactly(PAGE_ONE, "/health", PAGE_TWO);
        assertThat(worker.news()).containsExactlyElementsOf(changes);
    }

    @Test
    void aLateRenewalOfTheLeaseDoesNotDropTheScan() {
        pool.with("--lease=1000s", "--probe-interval=1h");
        List<String> changes = stopAfterPageOne();

        pool.clock.advance(Duration.ofSeconds(850));
        assertThat(worker.runtime.leads()).isFalse();
        worker.runtime.pollOnce();
        assertThat(newRequests()).containsExactly(PAGE_ONE, PAGE_TWO);
        assertThat(worker.news()).containsExactlyElementsOf(changes);
    }

    @Test
    void aNewTermReadsAgainThePagesWhoseChangesWereNotPublished() {
        pool.with("--probe-interval=100h");
        List<String> changes = stopAfterPageOne();

        pool.redis().del(pool.key(Key.LOCK));
        worker.runtime.election().electOnce(true);
        worker.lead();

        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(newRequests()).containsExactly(PAGE_ONE, PAGE_ONE, PAGE_TWO);
        assertThat(worker.news()).containsExactlyElementsOf(changes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/robots.txt", "/instructions", "/health", "/board.json"})
    void aRedirectIsFollowedOnceThereIsAPermit(String route) {
        worker = pool.stepped("--probe=health").lead();
        pool.on(route, (arrival, own) -> {
            if (arrival.target().endsWith("?moved")) {
                return own.get();
            }
            usePermits(0);
            return Answer.text(302, "").withHeader("Location", route + "?moved");
        });

        worker.pollAWhile();
        assertThat(worker.runtime.pollOnce()).isPositive();
        assertThat(pool.arrivals(route)).hasSize(1);

        pool.clock.advance(PAST_THE_WINDOW);
        assertThat(worker.awaitRead()).isEmpty();
        assertThat(newRequests()).first().isEqualTo(route + "?moved");
    }

    @Test
    void aLongPollsRedirectIsFollowedOnceThereIsAPermit() {
        worker = poll.load("--probe=events");
        pool.on(
                "/events",
                (arrival, own) -> arrival.target().endsWith("&moved")
                        ? own.get()
                        : Answer.text(302, "").withHeader("Location", arrival.target() + "&moved"));
        usePermits(1);
        worker.pollUntil(() -> newRequests().size() == 1);
        String thread = pool.forum.openThread("ann", "Title", "Some text to read");

        worker.pollAWhile();
        assertThat(newRequests()).containsExactly("/events?since=0&wait=25&limit=100");

        pool.clock.advance(PAST_THE_WINDOW);
        assertThat(worker.awaitRead()).isEmpty();
        assertThat(newRequests())
                .endsWith("/events?since=0&wait=25&limit=100&moved", PAGE_ONE)
                .hasSize(3);
        assertThat(worker.news()).containsExactly("added threads " + thread);
    }

    /** Starts a read of two changed pages with one permit left. Returns the events that it has to make. */
    private List<String> stopAfterPageOne() {
        List<String> threads = IntStream.range(0, 510)
                .mapToObj(n -> pool.forum.openThread("ann", "Title", "Some text to read"))
                .toList();
        worker = poll.load("--probe=health");
        String onPageTwo = pool.forum.reply(threads.get(0), "bob", "On page two");
        String onPageOne = pool.forum.reply(threads.get(509), "bob", "On page one");
        usePermits(1);
        pool.redis().hset(pool.key(Key.POLL), "force_read", "1");

        worker.pollAWhile();

        assertThat(worker.runtime.pollOnce()).isPositive();
        assertThat(newRequests()).containsExactly(PAGE_ONE);
        assertThat(worker.news()).isEmpty();
        return List.of("added replies " + onPageTwo, "added replies " + onPageOne);
    }

    /** Sends requests until so many permits are left. */
    private void usePermits(int left) {
        while (pool.redis().zcard(pool.key(Key.BUDGET_GET)) < LIMIT - left) {
            worker.get("/metrics");
        }
        requestsBefore = poll.targets().size();
    }

    private List<String> newRequests() {
        return poll.targets().stream().skip(requestsBefore).toList();
    }
}
