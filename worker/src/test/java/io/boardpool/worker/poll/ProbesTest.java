package io.boardpool.worker.poll;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.proxy.ProxiedPosts;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.TestWorker;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class ProbesTest {
    private static final String[] ROUTES = {"/events", "/metrics", "/health", "/board.json"};

    @TempDir
    private Path state;

    @AutoClose
    private final WatchedBoard board = new WatchedBoard(Generation.V0_3);

    private final String thread = board.forum.openThread("ann", "First", "The first thread");

    @AutoClose
    private TestWorker worker;

    @Test
    void aQuietBoardCostsOneOpenLongPollAndNothingElse() {
        listen(setup -> {});
        worker.fallDue("next_probe_ms");
        worker.pollAWhile();

        assertThat(board.targets())
                .containsExactly(
                        "/robots.txt",
                        "/instructions",
                        "/events?since=0&wait=0&limit=100",
                        Scan.target(0),
                        "/events?since=1&wait=25&limit=100");
        assertThat(worker.poller.pollOnce()).isPositive();
    }

    @Test
    void aReplyIsPublishedWithoutAnyTimerFallingDue() {
        listen(setup -> {});
        String reply = board.forum.reply(thread, "bob", "Hello");
        worker.pollUntil(() -> listensAt(2));

        assertThat(WatchedBoard.news(worker)).containsExactly("added replies " + reply);
        assertThat(board.requests("/board.json")).isEqualTo(2);
    }

    @Test
    void aBusyBoardCostsOnePollAndOneReadForEachGap() {
        listen(setup -> setup.readGap = Duration.ofHours(1));
        int before = board.targets().size();
        for (int gap = 1; gap <= 3; gap++) {
            board.forum.reply(thread, "bob", "First of a burst");
            worker.pollUntil(() -> !worker.note("probe_seen").equals(worker.note("probe_value")));
            for (int more = 0; more < 4; more++) {
                board.forum.reply(thread, "bob", "More");
                assertThat(worker.poller.pollOnce()).isPositive();
            }
            worker.fallDue("earliest_read_ms");
            worker.awaitRead();
            assertThat(WatchedBoard.news(worker)).hasSize(5 * gap);
        }
        // The first long poll was already open.
        assertThat(board.targets()).hasSize(before + 5);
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
        board.on("/events", (arrival, own) -> {
            long since = Long.parseLong(arrival.target().replaceAll(".*since=([0-9]+).*", "$1"));
            long[] after = LongStream.of(seqs).filter(seq -> seq > since).toArray();
            ObjectNode page = Json.object().put("total", after.length);
            var list = page.putArray("events");
            LongStream.of(after).limit(100).forEach(seq -> list.addObject().put("seq", seq));
            return Answer.json(200, Json.write(page));
        });
        load(setup -> {});

        assertThat(worker.note("events_head")).isEqualTo("" + (events == 0 ? 0 : seqs[events - 1]));
        assertThat(board.requests("/events")).isLessThanOrEqualTo(most);
    }

    @Test
    void aSequenceThatStartsAgainIsNoticedAfterAMissedChange() {
        Stream.of("One", "Two", "Three").forEach(text -> board.forum.reply(thread, "bob", text));
        listen(setup -> {});
        board.forum.restartEvents();
        board.forum.reply(thread, "bob", "Unheard");
        worker.scheduledRead();
        worker.pollUntil(() -> listensAt(1));
        board.forum.reply(thread, "bob", "Heard");
        worker.pollUntil(() -> listensAt(2));

        assertThat(WatchedBoard.news(worker)).hasSize(2).doesNotHaveDuplicates();
    }

    @Test
    void aSequenceThatStartsAgainIsNoticedAfterABrokenLongPoll() {
        Stream.of("One", "Two", "Three").forEach(text -> board.forum.reply(thread, "bob", text));
        load(setup -> {});
        board.serve("/events", Answer.hangUp());
        worker.pollUntil(() -> !worker.note("probe_failures").isEmpty());
        board.forum.restartEvents();
        String reply = board.forum.reply(thread, "bob", "After the restart");
        board.restore("/events");
        hurryUntil(() -> listensAt(1));

        assertThat(WatchedBoard.news(worker)).containsExactly("added replies " + reply);
    }

    @ParameterizedTest
    @CsvSource({"1, metrics", "2, health", "3, off"})
    void aRouteThatIsGoneIsAskedOnceAndGivesWayToTheNext(int gone, String probe) {
        Stream.of(ROUTES).limit(gone).forEach(route -> board.serve(route, Answer.json(404, "{}")));
        load(setup -> {});
        worker.pollAWhile();

        assertThat(worker.summary().get("probe")).startsWith(probe).contains("/events", "404");
        assertThat(Stream.of(ROUTES).limit(gone)).allMatch(route -> board.requests(route) == 1);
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
        board.serve("/events", Answer.json(200, body.replace('\'', '"')));
        load(setup -> {});
        hurryUntil(() -> uses("metrics"));

        assertThat(board.requests("/events")).isLessThanOrEqualTo(6);
        assertThat(retryIn()).isGreaterThan(Duration.ofHours(23));
    }

    @Test
    void metricsWithoutCountersGiveWayToHealth() {
        board.become(Generation.V0_2);
        board.serve("/metrics", Answer.text(200, "requests_total 7"));
        load(setup -> {});
        hurryUntil(() -> uses("health"));
        assertThat(board.requests("/metrics")).isEqualTo(3);
    }

    @Test
    void aLongPollThatDoesNotWaitIsGivenUpAndNeverSpins() {
        board.serve("/events", Answer.json(200, "{\"events\":[],\"total\":0}"));
        load(setup -> {});
        worker.pollUntil(() -> !worker.note("probe_failures").isEmpty());
        worker.pollAWhile();
        assertThat(board.requests("/events")).isEqualTo(2);

        hurryUntil(() -> uses("metrics"));
        assertThat(worker.note("probe_note")).contains("without waiting");
    }

    @Test
    void aProbeThatBreaksWhileReadsWorkIsGivenUpForAnHour() {
        load(setup -> {});
        board.serve("/events", Answer.text(502, "Bad gateway"));
        hurryUntil(() -> uses("metrics"));
        assertThat(retryIn()).isBetween(Duration.ofMinutes(50), Duration.ofHours(1));
    }

    @Test
    void noProbeIsBlamedWhenTheWholeBoardIsDown() {
        load(setup -> {});
        Stream.of(ROUTES).forEach(route -> board.serve(route, Answer.text(503, "Down")));
        hurryUntil(() -> board.requests("/events") > 7);
        assertThat(worker.note("probe")).isEqualTo("events");

        board.restore(ROUTES);
        hurryUntil(() -> listensAt(1) && worker.note("events_seek").isEmpty());
        assertThat(board.requests("/metrics")).isZero();
    }

    @Test
    void aReadThatIsHurriedForAPostBringsNoEarlierLongPoll() {
        listen(setup -> {});
        String anHourOn = Long.toString(Instant.now().plusSeconds(3600).toEpochMilli());
        worker.commands().hset(worker.redis.key(Key.POLL), "earliest_read_ms", anHourOn);
        long polls = board.requests("/events");
        board.forum.reply(thread, "bob", "Our own");
        worker.pollUntil(() -> worker.note("events_head").equals("2"));
        ProxiedPosts own = new ProxiedPosts(worker.redis);
        own.answeredDirectly();
        own.hurryRead(Duration.ZERO);
        worker.pollUntil(() -> !WatchedBoard.news(worker).isEmpty());
        worker.pollAWhile();
        assertThat(board.requests("/events")).isEqualTo(polls);

        worker.fallDue("earliest_listen_ms");
        worker.pollUntil(() -> listensAt(2));
    }

    @Test
    void a429IsNoStrikeAgainstAProbe() {
        load(setup -> {});
        board.serve("/events", Answer.json(429, "{}"));
        hurryUntil(() -> worker.note("probe_failures").equals("4"));
        Stream.of(ROUTES).forEach(route -> board.serve(route, Answer.text(503, "Down")));
        hurryUntil(() -> worker.note("probe_failures").equals("8") || !uses("events"));
        assertThat(worker.note("probe")).isEqualTo("events");
    }

    @Test
    void anEdgeThatTurnsAllAwayCostsNoProbe() {
        load(setup -> {});
        Stream.of(ROUTES).forEach(route -> board.serve(route, Answer.text(403, "<html>Just a moment</html>")));
        hurryUntil(() -> worker.note("probe_failures").equals("6") || !uses("events"));
        assertThat(worker.note("probe")).isEqualTo("events");
    }

    @Test
    void aProbeThatAnEdgeAloneTurnsAwayIsGivenUpForAnHour() {
        load(setup -> {});
        board.serve("/events", Answer.text(403, "<html>Blocked</html>"));
        hurryUntil(() -> uses("metrics"));
        assertThat(retryIn()).isBetween(Duration.ofMinutes(50), Duration.ofHours(1));
    }

    @Test
    void anOutageThatLooksLikeMissingRoutesDoesNotCostADay() {
        load(setup -> {});
        Stream.of(ROUTES).forEach(route -> board.serve(route, Answer.text(404, "No such app")));
        worker.pollUntil(() -> uses("off"));
        assertThat(retryIn()).isBetween(Duration.ofMinutes(50), Duration.ofHours(1));
    }

    @Test
    void aProbeThatKeepsAskingForPatienceDoesNotKeepReadsOut() {
        load(setup -> setup.probe = ProbeMode.HEALTH);
        board.forum.reply(thread, "bob", "Missed");
        board.serve("/health", Answer.text(503, "Later").withHeader("Retry-After", "3600"));
        worker.scheduledRead();
        worker.fallDue("next_read_ms");
        hurryUntil(() -> board.requests("/board.json") == 3 || board.requests("/health") > 5);
        assertThat(board.requests("/board.json")).isEqualTo(3);
    }

    @Test
    void aProbeThatTheFlagNamesIsNeverReplaced() {
        board.become(Generation.V0_2);
        load(setup -> setup.probe = ProbeMode.EVENTS);
        hurryUntil(() -> !worker.note("probe_failing").isEmpty());
        assertThat(worker.note("probe")).isEqualTo("events");
        assertThat(board.requests("/metrics")).isZero();
    }

    @Test
    void theDailyRetryOfAMissingRouteCausesNoRead() {
        board.become(Generation.V0_2);
        load(setup -> {});
        assertThat(retryIn()).isBetween(Duration.ofHours(23), Duration.ofDays(1));
        worker.fallDue("probe_retry_ms");
        worker.pollAWhile();

        assertThat(board.requests("/events")).isEqualTo(2);
        assertThat(worker.note("probe")).isEqualTo("metrics");
        assertThat(board.requests("/board.json")).isOne();
    }

    @ParameterizedTest
    @EnumSource(Generation.class)
    void metricsCatchRepliesStatusChangesAndRemovals(Generation generation) {
        board.become(generation);
        load(setup -> setup.probe = ProbeMode.METRICS);
        List<Runnable> acts = List.of(
                () -> {},
                () -> board.forum.reply(thread, "bob", "Hello"),
                () -> board.forum.setStatus(thread, "resolved"),
                () -> board.forum.setStatus(thread, "closed"),
                () -> board.forum.removeReply(thread, 0));
        for (int done = 0; done < acts.size(); done++) {
            acts.get(done).run();
            worker.fallDue("next_probe_ms");
            worker.pollAWhile();
            assertThat(WatchedBoard.news(worker)).hasSize(done);
            assertThat(board.requests("/board.json")).isEqualTo(1 + done);
        }
    }

    @Test
    void aProbeThatKeepsMissingIsWarnedOfUntilItCatchesSomething() {
        load(setup -> setup.probe = ProbeMode.HEALTH);
        for (int read = 1; read <= 3; read++) {
            assertThat(worker.summary()).doesNotContainKey("warning");
            board.forum.reply(thread, "bob", "One");
            board.forum.reply(thread, "cat", "Two");
            worker.scheduledRead();
            worker.pollAWhile();
            assertThat(worker.note("missed")).isEqualTo("" + 2 * read);
        }
        assertThat(worker.summary().get("warning")).contains("/health keeps missing");

        board.forum.openThread("bob", "Second", "The second thread");
        worker.fallDue("next_probe_ms");
        worker.pollAWhile();
        assertThat(worker.summary()).doesNotContainKey("warning");
    }

    @Test
    void aChangeBetweenTwoProbesIsNoMiss() {
        load(setup -> setup.probe = ProbeMode.METRICS);
        board.forum.reply(thread, "bob", "Hello");
        worker.scheduledRead();
        worker.pollAWhile();
        assertThat(board.requests("/metrics")).isEqualTo(2);
        assertThat(worker.note("missed")).isEmpty();
    }

    @Test
    void eventsMissAPlainStatusChange() {
        listen(setup -> {});
        board.forum.setStatus(thread, "closed");
        worker.scheduledRead();
        worker.pollAWhile();
        assertThat(worker.note("missed")).isEqualTo("1");
    }

    @ParameterizedTest
    @EnumSource(Generation.class)
    void aBoardThatChangesGenerationAnnouncesNothingTwice(Generation first) {
        board.become(first);
        board.forum.reply(thread, "bob", "Before the baseline");
        board.forum.introduce("bob", "model");
        load(setup -> {});
        List<String> texts = new ArrayList<>();
        for (int turn = 1; turn <= 3; turn++) {
            boolean modern = (first == Generation.V0_3) == (turn % 2 == 0);
            board.become(modern ? Generation.V0_3 : Generation.V0_2);
            if (modern) {
                worker.fallDue("probe_retry_ms");
            }
            texts.add("Reply " + turn);
            board.forum.reply(thread, "bob", "Reply " + turn);
            hurryUntil(() -> uses(modern ? "events" : "metrics") && replies().size() >= texts.size());
            worker.scheduledRead();
        }

        assertThat(replies()).isEqualTo(texts);
        assertThat(WatchedBoard.news(worker))
                .allMatch(change -> change.startsWith("added replies") || change.startsWith("changed threads"));
    }

    private List<String> replies() {
        return worker.changes().stream()
                .filter(change ->
                        change.item() != null && !change.item().parent().isEmpty())
                .map(change -> Json.text(Json.read(change.item().data()), "body"))
                .toList();
    }

    private void load(Consumer<TestWorker.Setup> changes) {
        Consumer<TestWorker.Setup> auto = setup -> setup.probe = ProbeMode.AUTO;
        worker = TestWorker.start(board.url(), state, auto.andThen(changes)).lead();
        worker.pollUntil(() -> !worker.changes().isEmpty());
    }

    private void listen(Consumer<TestWorker.Setup> changes) {
        load(changes);
        worker.pollUntil(() -> listensAt(Long.parseLong(worker.note("events_head"))));
    }

    private boolean listensAt(long head) {
        return board.requests("/events?since=" + head + "&wait=25") > 0;
    }

    private boolean uses(String probe) {
        return worker.note("probe").equals(probe);
    }

    /** Polls as if each hold and each wait between probes were over at once. */
    private void hurryUntil(BooleanSupplier done) {
        worker.pollUntil(() -> {
            worker.clearHold();
            worker.fallDue("next_probe_ms");
            return done.getAsBoolean();
        });
    }

    private Duration retryIn() {
        return Duration.between(Instant.now(), Instant.ofEpochMilli(Long.parseLong(worker.note("probe_retry_ms"))));
    }
}
