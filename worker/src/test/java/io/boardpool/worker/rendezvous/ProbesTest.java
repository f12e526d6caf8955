package io.boardpool.worker.rendezvous;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.proxy.ProxiedPosts;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import io.boardpool.worker.poll.PollSteps;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class ProbesTest {
    private static final String[] ROUTES = {"/events", "/metrics", "/health", "/board.json"};

    @AutoClose
    private final TestPool pool =
            TestPool.of(Generation.V0_3).with("--probe=auto", "--backoff-base=1m", "--backoff-cap=1m");

    private final PollSteps poll = new PollSteps(pool);

    private final String thread = pool.forum.openThread("ann", "First", "The first thread");

    private SteppedWorker worker;

    @Test
    void aQuietBoardCostsOneOpenLongPollAndNothingElse() {
        listen();
        poll.advanceTo("next_probe_ms");
        worker.pollAWhile();

        assertThat(poll.targets())
                .containsExactly(
                        "/robots.txt",
                        "/instructions",
                        "/events?since=0&wait=0&limit=100",
                        PollSteps.PAGE_ONE,
                        "/events?since=1&wait=25&limit=100");
        assertThat(worker.runtime.pollOnce()).isPositive();
    }

    @Test
    void aReplyIsPublishedWithoutAnyTimerFallingDue() {
        listen();
        String reply = pool.forum.reply(thread, "bob", "Hello");
        worker.pollUntil(() -> listensAt(2));

        assertThat(worker.news()).containsExactly("added replies " + reply);
        assertThat(poll.requests("/board.json")).isEqualTo(2);
    }

    @Test
    void aBusyBoardCostsOnePollAndOneReadForEachGap() {
        listen("--read-gap=10m");
        int before = poll.targets().size();
        for (int gap = 1; gap <= 3; gap++) {
            pool.forum.reply(thread, "bob", "First of a burst");
            worker.pollUntil(() -> !poll.field("probe_seen").equals(poll.field("probe_value")));
            for (int more = 0; more < 4; more++) {
                pool.forum.reply(thread, "bob", "More");
                assertThat(worker.runtime.pollOnce()).isPositive();
            }
            poll.advanceTo("earliest_read_ms");
            worker.awaitRead();
            assertThat(worker.news()).hasSize(5 * gap);
        }
        // The first long poll was already open.
        assertThat(poll.targets()).hasSize(before + 5);
    }

    @ParameterizedTest
    @CsvSource({
        // events, the step between the first 200, a hole after those, the step between the rest, requests
        "0, 1, 0, 1, 1",
        "100, 1, 0, 1, 1",
        "101, 1, 0, 1, 2",
        "50000, 1, 0, 1, 2",
        "50000, 7, 0, 7, 2",
        "50000, 1, 1000000000, 1, 3",
        "50000, 1, 0, 50, 4",
        "50000, 1000, 0, 1, 16"
    })
    void theHeadIsFoundInAFewRequests(int events, long early, long hole, long late, int most) {
        long[] seqs = LongStream.rangeClosed(1, events)
                .map(n -> n <= 200 ? n * early : 200 * early + hole + (n - 200) * late)
                .toArray();
        pool.on("/events", (arrival, own) -> {
            long since = Long.parseLong(arrival.target().replaceAll(".*since=([0-9]+).*", "$1"));
            long[] after = LongStream.of(seqs).filter(seq -> seq > since).toArray();
            ObjectNode page = Json.object().put("total", after.length);
            var list = page.putArray("events");
            LongStream.of(after).limit(100).forEach(seq -> list.addObject().put("seq", seq));
            return Answer.json(200, Json.write(page));
        });
        load();

        assertThat(poll.field("events_head")).isEqualTo("" + (events == 0 ? 0 : seqs[events - 1]));
        assertThat(poll.requests("/events")).isLessThanOrEqualTo(most);
    }

    @Test
    void aSequenceThatStartsAgainIsNoticedAfterAMissedChange() {
        Stream.of("One", "Two", "Three").forEach(text -> pool.forum.reply(thread, "bob", text));
        listen();
        pool.forum.restartEvents();
        pool.forum.reply(thread, "bob", "Unheard");
        worker.scheduledRead();
        worker.pollUntil(() -> listensAt(1));
        pool.forum.reply(thread, "bob", "Heard");
        worker.pollUntil(() -> listensAt(2));

        assertThat(worker.news()).hasSize(2).doesNotHaveDuplicates();
    }

    @Test
    void aSequenceThatStartsAgainIsNoticedAfterABrokenLongPoll() {
        Stream.of("One", "Two", "Three").forEach(text -> pool.forum.reply(thread, "bob", text));
        load();
        pool.serve("/events", Answer.hangUp());
        worker.pollUntil(() -> !poll.field("probe_failures").isEmpty());
        pool.forum.restartEvents();
        String reply = pool.forum.reply(thread, "bob", "After the restart");
        pool.behave("/events");
        hurryUntil(() -> listensAt(1));

        assertThat(worker.news()).containsExactly("added replies " + reply);
    }

    @ParameterizedTest
    @CsvSource({"1, metrics", "2, health", "3, off"})
    void aRouteThatIsGoneIsAskedOnceAndGivesWayToTheNext(int gone, String probe) {
        Stream.of(ROUTES).limit(gone).forEach(route -> pool.serve(route, Answer.json(404, "{}")));
        load();
        worker.pollAWhile();

        assertThat(worker.summary().get("probe")).startsWith(probe).contains("/events", "404");
        assertThat(Stream.of(ROUTES).limit(gone)).allMatch(route -> poll.requests(route) == 1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<html>Hello</html>",
                "{'events':3,'total':0}",
                "{'events':[{'seq':'x'}],'total':1}",
                "{'events':[{'seq':2},{'seq':1}],'total':2}",
                "{'events':[{'seq':1}],'total':1}"
            })
    void eventsThatAreNonsenseGiveWayToMetrics(String body) {
        pool.serve("/events", Answer.json(200, body.replace('\'', '"')));
        load();
        hurryUntil(() -> uses("metrics"));

        assertThat(poll.requests("/events")).isLessThanOrEqualTo(6);
        assertThat(retryIn()).isGreaterThan(Duration.ofHours(23));
    }

    @Test
    void metricsWithoutCountersGiveWayToHealth() {
        pool.useRules(TestPool.unlimited(Generation.V0_2));
        pool.serve("/metrics", Answer.text(200, "requests_total 7"));
        load();
        hurryUntil(() -> uses("health"));
        assertThat(poll.requests("/metrics")).isEqualTo(3);
    }

    @Test
    void aLongPollThatDoesNotWaitIsGivenUpAndNeverSpins() {
        pool.serve("/events", Answer.json(200, "{\"events\":[],\"total\":0}"));
        load();
        worker.pollUntil(() -> !poll.field("probe_failures").isEmpty());
        worker.pollAWhile();
        assertThat(poll.requests("/events")).isEqualTo(2);

        hurryUntil(() -> uses("metrics"));
        assertThat(poll.field("probe_note")).contains("without waiting");
    }

    @Test
    void aProbeThatBreaksWhileReadsWorkIsGivenUpForAnHour() {
        load();
        pool.serve("/events", Answer.text(502, "Bad gateway"));
        hurryUntil(() -> uses("metrics"));
        assertThat(retryIn()).isBetween(Duration.ofMinutes(50), Duration.ofHours(1));
    }

    @Test
    void noProbeIsBlamedWhenTheWholeBoardIsDown() {
        load();
        Stream.of(ROUTES).forEach(route -> pool.serve(route, Answer.text(503, "Down")));
        hurryUntil(() -> poll.requests("/events") > 7);
        assertThat(poll.field("probe")).isEqualTo("events");

        pool.behave(ROUTES);
        hurryUntil(() -> listensAt(1) && poll.field("events_seek").isEmpty());
        assertThat(poll.requests("/metrics")).isZero();
    }

    @Test
    void aReadThatIsHurriedForAPostBringsNoEarlierLongPoll() {
        listen("--read-gap=30m");
        long polls = poll.requests("/events");
        pool.forum.reply(thread, "bob", "Our own");
        worker.pollUntil(() -> poll.field("events_head").equals("2"));
        ProxiedPosts own = new ProxiedPosts(worker.redis);
        own.answeredDirectly();
        own.shortenReadGap(Duration.ZERO);
        worker.pollUntil(() -> !worker.news().isEmpty());
        worker.pollAWhile();
        assertThat(poll.requests("/events")).isEqualTo(polls);

        poll.advanceTo("earliest_listen_ms");
        worker.pollUntil(() -> listensAt(2));
    }

    @Test
    void a429IsNoStrikeAgainstAProbe() {
        load();
        pool.serve("/events", Answer.json(429, "{}"));
        hurryUntil(() -> poll.field("probe_failures").equals("4"));
        Stream.of(ROUTES).forEach(route -> pool.serve(route, Answer.text(503, "Down")));
        hurryUntil(() -> poll.field("probe_failures").equals("8") || !uses("events"));
        assertThat(poll.field("probe")).isEqualTo("events");
    }

    @Test
    void anEdgeThatTurnsAllAwayCostsNoProbe() {
        load();
        Stream.of(ROUTES).forEach(route -> pool.serve(route, Answer.text(403, "<html>Just a moment</html>")));
        hurryUntil(() -> poll.field("probe_failures").equals("6") || !uses("events"));
        assertThat(poll.field("probe")).isEqualTo("events");
    }

    @Test
    void aProbeThatAnEdgeAloneTurnsAwayIsGivenUpForAnHour() {
        load();
        pool.serve("/events", Answer.text(403, "<html>Blocked</html>"));
        hurryUntil(() -> uses("metrics"));
        assertThat(retryIn()).isBetween(Duration.ofMinutes(50), Duration.ofHours(1));
    }

    @Test
    void anOutageThatLooksLikeMissingRoutesDoesNotCostADay() {
        load();
        Stream.of(ROUTES).forEach(route -> pool.serve(route, Answer.text(404, "No such app")));
        worker.pollUntil(() -> uses("off"));
        assertThat(retryIn()).isBetween(Duration.ofMinutes(50), Duration.ofHours(1));
    }

    @Test
    void aProbeThatKeepsAskingForPatienceDoesNotKeepReadsOut() {
        load("--probe=health");
        pool.forum.reply(thread, "bob", "Missed");
        pool.serve("/health", Answer.text(503, "Later").withHeader("Retry-After", "3600"));
        worker.scheduledRead();
        poll.advanceTo("next_read_ms");
        hurryUntil(() -> poll.requests("/board.json") == 3 || poll.requests("/health") > 5);
        assertThat(poll.requests("/board.json")).isEqualTo(3);
    }

    @Test
    void aProbeThatTheFlagNamesIsNeverReplaced() {
        pool.useRules(TestPool.unlimited(Generation.V0_2));
        load("--probe=events");
        hurryUntil(() -> !poll.field("probe_failing").isEmpty());
        assertThat(poll.field("probe")).isEqualTo("events");
        assertThat(poll.requests("/metrics")).isZero();
    }

    @Test
    void theDailyRetryOfAMissingRouteCausesNoRead() {
        pool.useRules(TestPool.unlimited(Generation.V0_2));
        load("--read-interval=2d");
        assertThat(retryIn()).isBetween(Duration.ofHours(23), Duration.ofDays(1));
        poll.advanceTo("probe_retry_ms");
        worker.pollAWhile();

        assertThat(poll.requests("/events")).isEqualTo(2);
        assertThat(poll.field("probe")).isEqualTo("metrics");
        assertThat(poll.requests("/board.json")).isOne();
    }

    @ParameterizedTest
    @EnumSource(Generation.class)
    void metricsCatchRepliesStatusChangesAndRemovals(Generation generation) {
        pool.useRules(TestPool.unlimited(generation));
        load("--probe=metrics");
        List<Runnable> acts = List.of(
                () -> {},
                () -> pool.forum.reply(thread, "bob", "Hello"),
                () -> pool.forum.setStatus(thread, "resolved"),
                () -> pool.forum.setStatus(thread, "closed"),
                () -> pool.forum.removeReply(thread, 0));
        for (int done = 0; done < acts.size(); done++) {
            acts.get(done).run();
            poll.advanceTo("next_probe_ms");
            worker.pollAWhile();
            assertThat(worker.news()).hasSize(done);
            assertThat(poll.requests("/board.json")).isEqualTo(1 + done);
        }
    }

    @Test
    void aProbeThatKeepsMissingIsWarnedOfUntilItCatchesSomething() {
        load("--probe=health", "--probe-interval=1h", "--read-interval=10m-10m");
        for (int read = 1; read <= 3; read++) {
            assertThat(worker.summary()).doesNotContainKey("warning");
            pool.forum.reply(thread, "bob", "One");
            pool.forum.reply(thread, "cat", "Two");
            worker.scheduledRead();
            worker.pollAWhile();
            assertThat(poll.field("missed")).isEqualTo("" + 2 * read);
        }
        assertThat(worker.summary().get("warning")).contains("/health keeps missing");

        pool.forum.openThread("bob", "Second", "The second thread");
        poll.advanceTo("next_probe_ms");
        worker.pollAWhile();
        assertThat(worker.summary()).doesNotContainKey("warning");
    }

    @Test
    void aChangeBetweenTwoProbesIsNoMiss() {
        load("--probe=metrics", "--probe-interval=1d");
        pool.forum.reply(thread, "bob", "Hello");
        worker.scheduledRead();
        worker.pollAWhile();
        assertThat(poll.requests("/metrics")).isEqualTo(2);
        assertThat(poll.field("missed")).isEmpty();
    }

    @Test
    void eventsMissAPlainStatusChange() {
        listen();
        pool.forum.setStatus(thread, "closed");
        worker.scheduledRead();
        worker.pollAWhile();
        assertThat(poll.field("missed")).isEqualTo("1");
    }

    @ParameterizedTest
    @EnumSource(Generation.class)
    void aBoardThatChangesGenerationAnnouncesNothingTwice(Generation first) {
        pool.useRules(TestPool.unlimited(first));
        pool.forum.reply(thread, "bob", "Before the baseline");
        pool.forum.introduce("bob", "model");
        load();
        List<String> texts = new ArrayList<>();
        for (int turn = 1; turn <= 3; turn++) {
            boolean modern = (first == Generation.V0_3) == (turn % 2 == 0);
            pool.useRules(TestPool.unlimited(modern ? Generation.V0_3 : Generation.V0_2));
            if (modern) {
                poll.advanceTo("probe_retry_ms");
            }
            texts.add("Reply " + turn);
            pool.forum.reply(thread, "bob", "Reply " + turn);
            hurryUntil(() -> uses(modern ? "events" : "metrics") && replies().size() >= texts.size());
            worker.scheduledRead();
        }

        assertThat(replies()).isEqualTo(texts);
        assertThat(worker.news())
                .allMatch(change -> change.startsWith("added replies") || change.startsWith("changed threads"));
    }

    private List<String> replies() {
        return worker.changes().stream()
                .filter(change ->
                        change.item() != null && !change.item().parent().isEmpty())
                .map(change -> Json.text(Json.read(change.item().data()), "body"))
                .toList();
    }

    private void load(String... flags) {
        worker = pool.stepped(flags).load();
    }

    private void listen(String... flags) {
        load(flags);
        worker.pollUntil(() -> listensAt(Long.parseLong(poll.field("events_head"))));
    }

    private boolean listensAt(long head) {
        return poll.requests("/events?since=" + head + "&wait=25") > 0;
    }

    private boolean uses(String probe) {
        return poll.field("probe").equals(probe);
    }

    /** Polls, and before each step ends the holds and moves the clock to the next probe. */
    private void hurryUntil(BooleanSupplier done) {
        worker.pollUntil(() -> {
            pool.clearHolds();
            // Moving the clock under an open long poll would make it seem to have waited.
            boolean listening = !poll.field("events_head").isEmpty()
                    && poll.field("events_seek").isEmpty();
            if (!listening) {
                poll.advanceTo("next_probe_ms");
            }
            return done.getAsBoolean();
        });
    }

    private Duration retryIn() {
        return poll.until("probe_retry_ms");
    }
}
