package io.boardpool.worker.poll;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.TestWorker;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the board says, in its instructions, its headers and its robots.txt, as it binds a running pool. */
class BoardRulesTest {
    private static final int CONFIGURED = 30;

    @TempDir
    private Path state;

    @AutoClose
    private final WatchedBoard board = new WatchedBoard(Generation.V0_3);

    @AutoClose
    private TestWorker worker;

    @Test
    void noPostGoesBeforeTheInstructionsAreRead() throws Exception {
        start(ProbeMode.OFF);
        assertThat(worker.claim(Post.thread("ann", "First", "The first thread")).denial())
                .extracting(Grant.Denied::reason)
                .isEqualTo(Grant.Reason.RULES);
        worker.awaitRead();
        assertThat(worker.claim(Post.thread("bob", "Second", "The second thread"))
                        .attempt())
                .isNotNull();
    }

    @Test
    void limitsThatWereDeletedAreReadAgain() {
        instructions("POST ≤ 2 per 60s");
        load(ProbeMode.OFF);
        worker.commands().del(worker.redis.key(Key.LIMITS));
        worker.pollAWhile();

        assertThat(board.requests("/instructions")).isEqualTo(2);
        assertThat(drain(worker, POST)).isEqualTo(2);
    }

    @Test
    void aLowerLimitBindsEveryWorkersReadsAndPostsAtOnce() throws Exception {
        instructions("GET ≤ 5, POST ≤ 2 per 60s");
        load(ProbeMode.OFF);
        try (TestWorker other = TestWorker.start(board.url(), state, setup -> setup.pool = worker.redis.name())) {
            assertThat(drain(other, GET)).isEqualTo(5 - board.targets().size());
            assertThat(drain(other, POST)).isEqualTo(2);
            assertThat(other.claim(Post.thread("ann", "First", "The first thread"))
                            .denial())
                    .extracting(Grant.Denied::reason)
                    .isEqualTo(Grant.Reason.BUDGET);
        }
        assertThat(worker.summary().get("post_tokens")).contains("(published)");
    }

    @Test
    void aHigherLimitIsOnlyReportedWithItsFlag() {
        instructions("GET ≤ 400, POST ≤ 80 per 60s");
        load(ProbeMode.OFF);
        assertThat(drain(worker, POST)).isEqualTo(CONFIGURED);
        assertThat(drain(worker, GET)).isEqualTo(CONFIGURED - board.targets().size());
        assertThat(worker.summary().get("limits")).contains("--get-limit 400", "--post-limit 80");
    }

    @ParameterizedTest
    @ValueSource(strings = {"No instructions here.", "POST ≤ 9 per 60s\nPOST ≤ 12 per 60s"})
    void aLaterTextThatIsMissingOrAmbiguousChangesNothingAndSaysSo(String text) {
        instructions("POST ≤ 2 per 60s");
        load(ProbeMode.OFF);
        assertThat(until("next_instructions_ms")).isBetween(Duration.ofHours(23), Duration.ofDays(1));
        instructions(text);
        worker.fallDue("next_instructions_ms");
        worker.pollAWhile();

        assertThat(drain(worker, POST)).isEqualTo(2);
        assertThat(worker.summary().get("limits")).contains("the limits stay as they are");
    }

    @ParameterizedTest
    @ValueSource(ints = {404, 429, 500})
    void instructionsThatCannotBeHadDoNotStopPolling(int status) {
        board.serve("/instructions", Answer.text(status, "No"));
        start(ProbeMode.OFF);
        worker.pollUntil(() -> {
            worker.clearHold();
            return !worker.changes().isEmpty();
        });
        worker.pollAWhile();
        assertThat(board.requests("/instructions")).isLessThanOrEqualTo(3);
        assertThat(worker.summary().get("limits")).contains("could not be read", "" + status);
    }

    @Test
    void a429HasTheInstructionsReadAgainAtMostOnceInTenMinutes() {
        load(ProbeMode.OFF);
        instructions("POST ≤ 2 per 60s");
        board.serve("/health", Answer.json(429, "{}"));
        for (int refusal = 0; refusal < 3; refusal++) {
            worker.get("/health");
            worker.clearHold();
            worker.pollAWhile();
        }
        assertThat(board.requests("/instructions")).isEqualTo(2);
        assertThat(drain(worker, POST)).isEqualTo(2);
        assertThat(until("earliest_recheck_ms")).isBetween(Duration.ofMinutes(9), Duration.ofMinutes(10));

        worker.fallDue("earliest_recheck_ms");
        worker.pollAWhile();
        assertThat(board.requests("/instructions")).isEqualTo(3);
    }

    @Test
    void aPolicyTightensTheBudgetOfItsMethodAndNeverWidensIt() {
        start(ProbeMode.OFF);
        board.serve("/health", Answer.json(200, "{}").withHeader("RateLimit-Policy", "\"a\";q=900;w=1, 4;w=600"));
        board.serve("/thread", Answer.json(200, "{}").withHeader("RateLimit-Policy", "900;w=60"));
        worker.get("/health");
        worker.post("/thread", "{}");

        assertThat(drain(worker, GET)).isEqualTo(3);
        assertThat(drain(worker, POST)).isEqualTo(CONFIGURED - 1);
        assertThat(worker.summary().get("get_tokens")).contains("(header)");
    }

    @Test
    void withNothingRemainingThePoolWaitsForTheReset() {
        board.onPages((arrival, page) ->
                page.get().withHeader("X-RateLimit-Remaining", "0").withHeader("X-RateLimit-Reset", "600"));
        load(ProbeMode.OFF);
        worker.fallDue("next_read_ms");
        worker.pollAWhile();

        assertThat(board.requests("/board.json")).isOne();
        assertThat(((Grant.Denied) worker.ask(GET)).estimate()).isGreaterThan(Duration.ofMinutes(9));
        assertThat(worker.ask(POST)).isInstanceOf(Grant.Granted.class);
    }

    @Test
    void aVeryLongWaitInABodyIsObeyedVisibleAndClearable() {
        load(ProbeMode.OFF);
        board.serve(
                "/board.json",
                Answer.json(429, "{\"retry_after_minutes\":144000}").withHeader("Retry-After", "5"));
        worker.scheduledRead();
        assertThat(((Grant.Denied) worker.ask(GET)).estimate()).isGreaterThan(Duration.ofDays(99));
        assertThat(worker.summary().get("holds")).contains("429");

        board.restore("/board.json");
        worker.clearHold();
        assertThat(worker.awaitRead()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {401, 403, 404, 410})
    void a4xxMeansThatThereAreNoRules(int status) {
        board.serve("/robots.txt", Answer.text(status, "User-agent: *\nDisallow: /\n"));
        load(ProbeMode.OFF);
    }

    @ParameterizedTest
    @ValueSource(ints = {429, 500, 503})
    void untilRobotsCanBeHadNothingElseIsFetched(int status) {
        board.serve("/robots.txt", Answer.text(status, "Not now"));
        start(ProbeMode.AUTO);
        for (int round = 0; round < 3; round++) {
            worker.clearHold();
            worker.pollAWhile();
        }
        assertThat(board.targets()).containsExactly("/robots.txt", "/robots.txt");
        assertThat(worker.summary().get("warning")).contains("robots.txt is unreachable");

        board.restore("/robots.txt");
        worker.fallDue("next_robots_ms");
        assertThat(worker.awaitRead()).isEmpty();
        assertThat(worker.summary()).doesNotContainKey("warning");
    }

    @Test
    void theLastCopyStaysInForceThroughAFailureAndForTheNextLeader() {
        robots("Disallow: /events");
        load(ProbeMode.AUTO);
        board.serve("/robots.txt", Answer.text(503, "Not now"));
        String pool = worker.redis.name();
        worker.close();
        worker = TestWorker.start(board.url(), state, setup -> {
                    setup.pool = pool;
                    setup.probe = ProbeMode.AUTO;
                })
                .lead();
        worker.fallDue("next_robots_ms");
        worker.fallDue("probe_retry_ms");
        worker.pollAWhile();

        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(board.requests("/robots.txt")).isEqualTo(2);
        assertThat(board.requests("/events")).isZero();
    }

    @Test
    void a403NeverReplacesTheRulesAndIsAskedAgainSoon() {
        Answer edge = Answer.text(403, "<html>Just a moment</html>");
        board.serve("/robots.txt", edge);
        load(ProbeMode.OFF);
        assertThat(until("next_robots_ms")).isLessThanOrEqualTo(Duration.ofMinutes(10));

        robots("Disallow: /private");
        worker.fallDue("next_robots_ms");
        worker.pollAWhile();
        board.serve("/robots.txt", edge);
        worker.fallDue("next_robots_ms");
        worker.pollAWhile();

        assertThat(board.requests("/robots.txt")).isEqualTo(3);
        assertThat(worker.commands().get(worker.redis.key(Key.ROBOTS))).contains("/private");
        assertThat(until("next_robots_ms")).isLessThanOrEqualTo(Duration.ofMinutes(10));
    }

    @Test
    void instructionsThatAnEdgeWithheldAreAskedForAgainSoon() {
        board.serve("/instructions", Answer.text(403, "<html>Just a moment</html>"));
        start(ProbeMode.OFF);
        worker.pollUntil(() -> {
            worker.clearHold();
            return !worker.changes().isEmpty();
        });
        assertThat(until("next_instructions_ms")).isLessThanOrEqualTo(Duration.ofMinutes(10));
    }

    @Test
    void aDisallowedProbeGivesWayToTheNextAndTheStatusSaysWhy() {
        robots("Disallow: /events\nDisallow: /instructions");
        load(ProbeMode.AUTO);
        assertThat(board.targets()).containsExactly("/robots.txt", "/metrics", Scan.target(0));
        assertThat(worker.summary().get("probe")).contains("robots.txt disallows /events");
        assertThat(worker.summary().get("limits")).contains("disallowed by robots.txt");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Disallow: /", "Disallow: /board.json\nDisallow: /instructions"})
    void aDisallowedBoardIsNeitherReadNorProbedUntilItIsAllowed(String rules) {
        robots(rules);
        start(ProbeMode.AUTO);
        worker.pollAWhile();
        worker.commands().hset(worker.redis.key(Key.POLL), "force_read", "1");
        worker.pollAWhile();
        assertThat(worker.poller.pollOnce()).isPositive();
        assertThat(board.targets()).containsExactly("/robots.txt");
        assertThat(worker.summary().get("warning")).contains("robots.txt disallows /board.json");

        board.restore("/robots.txt");
        worker.fallDue("next_robots_ms");
        assertThat(worker.awaitRead()).isEmpty();
        assertThat(worker.note("probe")).isEqualTo("events");
        assertThat(worker.summary()).doesNotContainKey("warning");
    }

    @Test
    void aRedirectToADisallowedPathIsNotFollowed() {
        robots("Disallow: /private");
        board.serve("/board.json", Answer.text(302, "").withHeader("Location", "/private/board.json"));
        start(ProbeMode.OFF);
        assertThat(worker.awaitRead()).contains("robots.txt disallows");
        assertThat(board.requests("/private")).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"EVENTS", "METRICS"})
    void aLongCrawlDelayIsAFloorUnderProbesAndReadsAndNoBan(ProbeMode probe) {
        robots("Crawl-delay: 36000");
        load(probe);
        worker.fallDue("next_read_ms");
        worker.pollAWhile();

        assertThat(board.requests(probe.path())).isOne();
        assertThat(board.requests("/board.json")).isOne();
        assertThat(until("next_probe_ms")).isGreaterThan(Duration.ofHours(9));
        assertThat(until("earliest_read_ms")).isGreaterThan(Duration.ofHours(9));
    }

    @Test
    void theNextBestProbeWaitsForTheCrawlDelayToo() {
        robots("Crawl-delay: 36000");
        board.serve("/events", Answer.json(404, "{}"));
        load(ProbeMode.AUTO);
        worker.pollAWhile();

        assertThat(worker.hash(Key.POLL)).containsEntry("probe", "metrics");
        assertThat(board.requests("/metrics")).isZero();
    }

    private void start(ProbeMode probe) {
        worker = TestWorker.start(board.url(), state, setup -> {
                    setup.probe = probe;
                    setup.limit = CONFIGURED;
                })
                .lead();
    }

    private void load(ProbeMode probe) {
        start(probe);
        assertThat(worker.awaitRead()).isEmpty();
    }

    private void instructions(String text) {
        board.serve("/instructions", Answer.text(200, text));
    }

    private void robots(String rules) {
        board.serve("/robots.txt", Answer.text(200, "User-agent: *\n" + rules + "\n"));
    }

    /** Takes all the permits that can be had, and says how many. */
    private static long drain(TestWorker taker, Method method) {
        return IntStream.range(0, 2 * CONFIGURED)
                .takeWhile(any -> taker.ask(method) instanceof Grant.Granted)
                .count();
    }

    private Duration until(String field) {
        return Duration.between(Instant.now(), Instant.ofEpochMilli(Long.parseLong(worker.note(field))));
    }
}
