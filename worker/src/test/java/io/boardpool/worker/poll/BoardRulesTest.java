package io.boardpool.worker.poll;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.PostState;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.outbox.PostClaims;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the board says, in its instructions, its headers and its robots.txt, as it binds a running pool. */
class BoardRulesTest {
    private static final int CONFIGURED = 30;

    @AutoClose
    private final TestPool pool =
            TestPool.of(Generation.V0_3).with("--get-limit=" + CONFIGURED, "--post-limit=" + CONFIGURED);

    private final PollSteps poll = new PollSteps(pool);

    private SteppedWorker worker;

    @Test
    void noPostGoesBeforeTheInstructionsAreRead() {
        worker = pool.stepped().lead();
        assertThat(denialOfAPost(worker)).isEqualTo(Grant.Reason.RULES);

        worker.awaitRead();

        assertThat(worker.send(Post.thread("bob", "Second", "The second thread"))
                        .state())
                .isEqualTo(PostState.SENT);
    }

    @Test
    void limitsThatWereDeletedAreReadAgain() {
        instructions("POST ≤ 2 per 60s");
        worker = poll.load();
        pool.redis().del(pool.key(Key.LIMITS));
        worker.pollAWhile();

        assertThat(poll.requests("/instructions")).isEqualTo(2);
        assertThat(drain(worker, POST)).isEqualTo(2);
    }

    @Test
    void aLowerLimitBindsEveryWorkersReadsAndPostsAtOnce() {
        instructions("GET ≤ 5, POST ≤ 2 per 60s");
        worker = poll.load();
        SteppedWorker other = pool.stepped();
        assertThat(drain(other, GET)).isEqualTo(5 - poll.targets().size());
        assertThat(drain(other, POST)).isEqualTo(2);
        assertThat(denialOfAPost(other)).isEqualTo(Grant.Reason.BUDGET);
        assertThat(worker.summary().get("post_tokens")).contains("(published)");
    }

    @Test
    void aHigherLimitIsOnlyReportedWithItsFlag() {
        instructions("GET ≤ 400, POST ≤ 80 per 60s");
        worker = poll.load();
        assertThat(drain(worker, POST)).isEqualTo(CONFIGURED);
        assertThat(drain(worker, GET)).isEqualTo(CONFIGURED - poll.targets().size());
        assertThat(worker.summary().get("limits")).contains("--get-limit 400", "--post-limit 80");
    }

    @ParameterizedTest
    @ValueSource(strings = {"No instructions here.", "POST ≤ 9 per 60s\nPOST ≤ 12 per 60s"})
    void aLaterTextThatIsMissingOrAmbiguousChangesNothingAndSaysSo(String text) {
        instructions("POST ≤ 2 per 60s");
        worker = poll.load();
        assertThat(poll.until("next_instructions_ms")).isBetween(Duration.ofHours(23), Duration.ofDays(1));
        instructions(text);
        poll.advanceTo("next_instructions_ms");
        worker.pollAWhile();

        assertThat(drain(worker, POST)).isEqualTo(2);
        assertThat(worker.summary().get("limits")).contains("the limits stay as they are");
    }

    @ParameterizedTest
    @ValueSource(ints = {404, 429, 500})
    void instructionsThatCannotBeHadDoNotStopPolling(int status) {
        pool.serve("/instructions", Answer.text(status, "No"));
        worker = pool.stepped().lead();
        worker.pollUntil(() -> {
            pool.clearHolds();
            return !worker.changes().isEmpty();
        });
        worker.pollAWhile();
        assertThat(poll.requests("/instructions")).isLessThanOrEqualTo(3);
        assertThat(worker.summary().get("limits")).contains("could not be read", "" + status);
    }

    @Test
    void a429HasTheInstructionsReadAgainAtMostOnceInTenMinutes() {
        worker = poll.load();
        instructions("POST ≤ 2 per 60s");
        pool.serve("/health", Answer.json(429, "{}"));
        for (int refusal = 0; refusal < 3; refusal++) {
            worker.get("/health");
            pool.clearHolds();
            worker.pollAWhile();
        }
        assertThat(poll.requests("/instructions")).isEqualTo(2);
        assertThat(drain(worker, POST)).isEqualTo(2);
        assertThat(poll.until("earliest_recheck_ms")).isBetween(Duration.ofMinutes(9), Duration.ofMinutes(10));

        poll.advanceTo("earliest_recheck_ms");
        worker.pollAWhile();
        assertThat(poll.requests("/instructions")).isEqualTo(3);
    }

    @Test
    void aPolicyTightensTheBudgetOfItsMethodAndNeverWidensIt() {
        worker = pool.stepped().lead();
        pool.serve("/health", Answer.json(200, "{}").withHeader("RateLimit-Policy", "\"a\";q=900;w=1, 4;w=600"));
        pool.serve("/thread", Answer.json(200, "{}").withHeader("RateLimit-Policy", "900;w=60"));
        worker.get("/health");
        worker.post("/thread", "{}");

        assertThat(drain(worker, GET)).isEqualTo(3);
        assertThat(drain(worker, POST)).isEqualTo(CONFIGURED - 1);
        assertThat(worker.summary().get("get_tokens")).contains("(header)");
    }

    @Test
    void withNothingRemainingThePoolWaitsForTheReset() {
        poll.onPages((arrival, page) ->
                page.get().withHeader("X-RateLimit-Remaining", "0").withHeader("X-RateLimit-Reset", "600"));
        worker = poll.load("--read-interval=10s");
        poll.advanceTo("next_read_ms");
        worker.pollAWhile();

        assertThat(poll.requests("/board.json")).isOne();
        assertThat(((Grant.Denied) worker.ask(GET)).estimate()).isGreaterThan(Duration.ofMinutes(9));
        assertThat(worker.ask(POST)).isInstanceOf(Grant.Granted.class);
    }

    @Test
    void aVeryLongWaitInABodyIsObeyedVisibleAndClearable() {
        worker = poll.load();
        pool.serve(
                "/board.json",
                Answer.json(429, "{\"retry_after_minutes\":144000}").withHeader("Retry-After", "5"));
        worker.scheduledRead();
        assertThat(((Grant.Denied) worker.ask(GET)).estimate()).isGreaterThan(Duration.ofDays(99));
        assertThat(worker.summary().get("holds")).contains("429");

        pool.behave("/board.json");
        pool.clearHolds();
        assertThat(worker.awaitRead()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {401, 403, 404, 410})
    void a4xxMeansThatThereAreNoRules(int status) {
        pool.serve("/robots.txt", Answer.text(status, "User-agent: *\nDisallow: /\n"));
        worker = poll.load();
    }

    @ParameterizedTest
    @ValueSource(ints = {429, 500, 503})
    void untilRobotsCanBeHadNothingElseIsFetched(int status) {
        pool.serve("/robots.txt", Answer.text(status, "Not now"));
        worker = pool.stepped("--probe=auto").lead();
        for (int round = 0; round < 3; round++) {
            pool.clearHolds();
            worker.pollAWhile();
        }
        assertThat(poll.targets()).containsExactly("/robots.txt", "/robots.txt");
        assertThat(worker.summary().get("warning")).contains("robots.txt is unreachable");

        pool.behave("/robots.txt");
        poll.advanceTo("next_robots_ms");
        assertThat(worker.awaitRead()).isEmpty();
        assertThat(worker.summary()).doesNotContainKey("warning");
    }

    @Test
    void theLastCopyStaysInForceThroughAFailureAndForTheNextLeader() {
        robots("Disallow: /events");
        worker = poll.load("--probe=auto");
        pool.serve("/robots.txt", Answer.text(503, "Not now"));
        worker.close();
        worker = pool.stepped("--probe=auto").lead();
        poll.advanceTo("next_robots_ms");
        poll.advanceTo("probe_retry_ms");
        worker.pollAWhile();

        assertThat(worker.scheduledRead()).isEmpty();
        assertThat(poll.requests("/robots.txt")).isEqualTo(2);
        assertThat(poll.requests("/events")).isZero();
    }

    @Test
    void a403NeverReplacesTheRulesAndIsAskedAgainSoon() {
        Answer edge = Answer.text(403, "<html>Just a moment</html>");
        pool.serve("/robots.txt", edge);
        worker = poll.load();
        assertThat(poll.until("next_robots_ms")).isLessThanOrEqualTo(Duration.ofMinutes(10));

        robots("Disallow: /private");
        poll.advanceTo("next_robots_ms");
        worker.pollAWhile();
        pool.serve("/robots.txt", edge);
        poll.advanceTo("next_robots_ms");
        worker.pollAWhile();

        assertThat(poll.requests("/robots.txt")).isEqualTo(3);
        assertThat(pool.redis().get(pool.key(Key.ROBOTS))).contains("/private");
        assertThat(poll.until("next_robots_ms")).isLessThanOrEqualTo(Duration.ofMinutes(10));
    }

    @Test
    void instructionsThatAnEdgeWithheldAreAskedForAgainSoon() {
        pool.serve("/instructions", Answer.text(403, "<html>Just a moment</html>"));
        worker = pool.stepped().lead();
        worker.pollUntil(() -> {
            pool.clearHolds();
            return !worker.changes().isEmpty();
        });
        assertThat(poll.until("next_instructions_ms")).isLessThanOrEqualTo(Duration.ofMinutes(10));
    }

    @Test
    void aDisallowedProbeGivesWayToTheNextAndTheStatusSaysWhy() {
        robots("Disallow: /events\nDisallow: /instructions");
        worker = poll.load("--probe=auto");
        assertThat(poll.targets()).containsExactly("/robots.txt", "/metrics", PollSteps.PAGE_ONE);
        assertThat(worker.summary().get("probe")).contains("robots.txt disallows /events");
        assertThat(worker.summary().get("limits")).contains("disallowed by robots.txt");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Disallow: /", "Disallow: /board.json\nDisallow: /instructions"})
    void aDisallowedBoardIsNeitherReadNorProbedUntilItIsAllowed(String rules) {
        robots(rules);
        worker = pool.stepped("--probe=auto").lead();
        worker.pollAWhile();
        pool.redis().hset(pool.key(Key.POLL), "force_read", "1");
        worker.pollAWhile();
        assertThat(worker.runtime.pollOnce()).isPositive();
        assertThat(poll.targets()).containsExactly("/robots.txt");
        assertThat(worker.summary().get("warning")).contains("robots.txt disallows /board.json");

        pool.behave("/robots.txt");
        poll.advanceTo("next_robots_ms");
        assertThat(worker.awaitRead()).isEmpty();
        assertThat(poll.field("probe")).isEqualTo("events");
        assertThat(worker.summary()).doesNotContainKey("warning");
    }

    @Test
    void aRedirectToADisallowedPathIsNotFollowed() {
        robots("Disallow: /private");
        pool.serve("/board.json", Answer.text(302, "").withHeader("Location", "/private/board.json"));
        worker = pool.stepped().lead();
        assertThat(worker.awaitRead()).contains("robots.txt disallows");
        assertThat(poll.requests("/private")).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"events", "metrics"})
    void aLongCrawlDelayIsAFloorUnderProbesAndReadsAndNoBan(String probe) {
        robots("Crawl-delay: 36000");
        worker = poll.load("--probe=" + probe, "--read-interval=10s");
        poll.advanceTo("next_read_ms");
        worker.pollAWhile();

        assertThat(poll.requests("/" + probe)).isOne();
        assertThat(poll.requests("/board.json")).isOne();
        assertThat(poll.until("next_probe_ms")).isGreaterThan(Duration.ofHours(9));
        assertThat(poll.until("earliest_read_ms")).isGreaterThan(Duration.ofHours(9));
    }

    @Test
    void theNextBestProbeWaitsForTheCrawlDelayToo() {
        robots("Crawl-delay: 36000");
        pool.serve("/events", Answer.json(404, "{}"));
        worker = poll.load("--probe=auto");
        worker.pollAWhile();

        assertThat(pool.hash(Key.POLL)).containsEntry("probe", "metrics");
        assertThat(poll.requests("/metrics")).isZero();
    }

    /** Queues a post, and asks for its permit as the dispatcher does. */
    private Grant.Reason denialOfAPost(SteppedWorker sender) {
        sender.outbox.submit(Post.thread("ann", "First", "The first thread"));
        sender.runtime.dispatchOnce();
        PostClaims claims = new PostClaims(
                sender.redis,
                sender.runtime.gateway().budget(),
                sender.runtime.settings().poll().backoff(),
                "test");
        return ((PostClaims.Claim.Denied) claims.tryClaim(false)).denial().reason();
    }

    private void instructions(String text) {
        pool.serve("/instructions", Answer.text(200, text));
    }

    private void robots(String rules) {
        pool.serve("/robots.txt", Answer.text(200, "User-agent: *\n" + rules + "\n"));
    }

    /** Takes all the permits that can be had, and says how many. */
    private static long drain(SteppedWorker taker, Method method) {
        return IntStream.range(0, 2 * CONFIGURED)
                .takeWhile(any -> taker.ask(method) instanceof Grant.Granted)
                .count();
    }
}
