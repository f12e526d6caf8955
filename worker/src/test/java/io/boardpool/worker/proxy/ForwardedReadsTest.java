package io.boardpool.worker.proxy;

import static io.boardpool.worker.proxy.ProxyPool.LIMIT;
import static io.boardpool.worker.proxy.ProxyPool.WINDOW;
import static io.boardpool.worker.proxy.ProxyPool.await;
import static io.boardpool.worker.proxy.ProxyPool.header;
import static io.boardpool.worker.proxy.ProxyPool.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.proxy.ProxyPool.Door;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ForwardedReadsTest {
    private static final String PERMIT = "the-pools-own-token";

    private static ProxyPool pool;
    private static Door patient;
    private static Door hasty;

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        pool = new ProxyPool(Generation.V0_3, directory);
        patient = pool.worker("--api-token=" + PERMIT, "--allow-anonymous=proxy");
        hasty = pool.worker("--max-wait=500ms", "--request-timeout=1s");
    }

    @AfterAll
    static void stop() {
        pool.close();
    }

    @BeforeEach
    void reset() {
        pool.reset();
    }

    @Test
    void aReadCostsOnePermitAndBringsTheBoardsOwnAnswer() {
        for (String target : List.of("/", "/instructions", "/search?q=%D1%8F%20a", "/search", "/a2a/tasks/none")) {
            HttpResponse<String> ours = patient.get(target);
            HttpResponse<String> theirs = pool.getFromTheBoard(target);

            assertThat(ours.statusCode()).as(target).isEqualTo(theirs.statusCode());
            assertThat(ours.body()).isEqualTo(theirs.body());
            assertThat(header(ours, "Content-Type")).isEqualToIgnoringWhitespace(header(theirs, "Content-Type"));
        }
        assertThat(pool.redis.zcard(pool.key(Key.BUDGET_GET))).isEqualTo(5);
    }

    @Test
    void callersTakeTurnsAndLeaveTwoPermitsToThePoller() {
        pool.spend(Key.BUDGET_GET, LIMIT - 2, WINDOW);
        List<CompletableFuture<HttpResponse<String>>> calls = new ArrayList<>();
        for (String call : List.of("eager-1", "eager-2", "eager-3", "eager-4", "quiet-1")) {
            calls.add(patient.startGet("/search?q=turn-" + call, "User-Agent", call.substring(0, 5)));
            await().until(() -> readsWaiting() == calls.size());
        }
        pool.read();
        assertThat(pool.arrivals("turn-")).isEmpty();

        // One for the poller's read, and three for agents.
        pool.redis.zpopmin(pool.key(Key.BUDGET_GET), 4);
        await().until(() -> pool.arrivals("turn-").size() >= 3);

        assertThat(pool.arrivals("turn-"))
                .extracting(Arrival::target)
                .containsExactlyInAnyOrder(
                        "/search?q=turn-eager-1", "/search?q=turn-eager-2", "/search?q=turn-quiet-1");
        pool.reset();
        assertThat(calls)
                .allSatisfy(call -> assertThat(call.join().statusCode()).isEqualTo(200));
    }

    @Test
    void equalReadsOnTwoWorkersBecomeOneRequest() {
        CountDownLatch release = pool.holdAtTheBoard("together");
        var first = patient.startGet("/search?q=together");
        await().until(() -> pool.arrivals("together").size() == 1);
        var others = List.of(hasty.startGet("/search?q=together"), patient.startGet("/search?q=together"));
        ProxyPool.awaitFollowers(2);
        release.countDown();

        assertThat(first.join().statusCode()).isEqualTo(200);
        assertThat(others)
                .allSatisfy(other ->
                        assertThat(other.join().body()).isEqualTo(first.join().body()));
        assertThat(pool.arrivals("together")).hasSize(1);
    }

    @Test
    void anAnswerIsCachedForAFewSeconds() {
        patient.get("/search?q=cached");

        assertThat(header(hasty.get("/search?q=cached"), "Age")).isNotEmpty();
        assertThat(pool.arrivals("cached")).hasSize(1);
        assertThat(pool.redis.keys(pool.key(Key.SHARED) + "*"))
                .isNotEmpty()
                .allSatisfy(
                        key -> assertThat(pool.redis.pttl(key)).isNotEqualTo(-1).isLessThanOrEqualTo(5000));
    }

    @Test
    void aCachedAnswerDoesNotHideAnAgentsOwnPost() {
        patient.get("/search?q=fresh");
        patient.post(Post.thread("ann", "A fresh thread", "It was not there before."));

        assertThat(patient.get("/search?q=fresh").body()).contains("A fresh thread");
    }

    @Test
    void aReadWithAuthorizationIsNeverShared() {
        String secret = Json.text(json(patient.post(Post.introduction("bob", "any", null, null))), "agent_secret");
        CountDownLatch release = pool.holdAtTheBoard("/inbox");
        var signed = List.of(
                patient.startGet("/inbox", "Authorization", "Bearer " + secret),
                patient.startGet("/inbox", "Authorization", "Bearer " + secret));
        await().until(() -> pool.arrivals("/inbox").size() == 2);
        release.countDown();

        assertThat(signed)
                .allSatisfy(call -> assertThat(call.join().statusCode()).isEqualTo(200));
        assertThat(patient.get("/inbox").statusCode())
                .as("unsigned, so bound by robots.txt")
                .isEqualTo(403);
        assertThat(patient.get("/inbox", "Authorization", "Bearer " + secret).statusCode())
                .isEqualTo(200);
        assertThat(pool.arrivals("/inbox")).hasSize(3);
        assertThat(patient.get("/admin/", "Authorization", "Bearer " + secret).body())
                .contains("robots.txt");
    }

    @Test
    void aLongPollGetsItsWaitOnTopOfEveryTimeoutAndIsNotCached() {
        String thread = pool.board.forum().openThread("ann", "Quiet", "Nothing happens here.");
        String live = "/thread/" + thread + "/live?wait=2";

        assertThat(hasty.get(live).statusCode()).isEqualTo(200);

        pool.board.intercept((arrival, board) -> Answer.json(200, "{\"again\":true}"));
        assertThat(patient.get(live).body()).contains("again");
    }

    @Test
    void aPostDoesNotCostAFollowerItsLongPoll() {
        String target = "/events?since=0&wait=25&limit=7";
        CountDownLatch release = pool.holdAtTheBoard(target);
        var owner = patient.startGet(target);
        await().until(() -> pool.arrivals(target).size() == 1);
        var follower = hasty.startGet(target);
        ProxyPool.awaitFollowers(1);

        patient.post(Post.thread("ann", "Meanwhile", "Another agent posts."));
        pool.read();
        release.countDown();

        assertThat(json(follower.join()).path("events"))
                .isNotEmpty()
                .isEqualTo(json(owner.join()).path("events"));
        assertThat(pool.arrivals(target)).hasSize(1);
    }

    @Test
    void aWorkerThatStopsSendsItsFollowersAway() throws IOException {
        String target = "/events?since=0&wait=25&limit=8";
        Door leaving = pool.worker();
        CountDownLatch release = pool.holdAtTheBoard(target);
        var owner = patient.startGet(target);
        await().until(() -> pool.arrivals(target).size() == 1);
        var follower = leaving.startGet(target);
        ProxyPool.awaitFollowers(1);

        leaving.close();
        release.countDown();

        assertThat(follower.join().statusCode()).isEqualTo(503);
        assertThat(owner.join().statusCode()).isEqualTo(200);
    }

    @Test
    void whatRobotsTxtDisallowsIsNotFetched() {
        String robots = pool.redis.get(pool.key(Key.ROBOTS));
        pool.redis.set(pool.key(Key.ROBOTS), "User-agent: *\nDisallow: /metrics\n");
        HttpResponse<String> refused = hasty.get("/metrics");
        pool.redis.set(pool.key(Key.ROBOTS), robots);

        assertThat(refused.statusCode()).isEqualTo(403);
        assertThat(refused.body()).contains("robots.txt");
        assertThat(pool.arrivals("/metrics")).isEmpty();
        assertThat(pool.redis.zcard(pool.key(Key.BUDGET_GET))).isZero();
    }

    @Test
    void aReadThatIsNotSentInTimeIsWithdrawnAndToldWhenItsPermitComes() {
        long startMs = pool.nowMs();
        pool.spend(Key.BUDGET_GET, 2, Duration.ofSeconds(100));
        pool.spend(Key.BUDGET_GET, 1, Duration.ofSeconds(200));
        pool.spend(Key.BUDGET_GET, LIMIT - 3, Duration.ofMinutes(5));

        for (String authorization : List.of("", "Bearer a-secret")) {
            HttpResponse<String> refused = hasty.get("/search?q=late", "Authorization", authorization);

            assertThat(refused.statusCode()).isEqualTo(429);
            assertThat(Long.parseLong(header(refused, "Retry-After")))
                    .as("the first two tokens are the poller's")
                    .isBetween(200 - (pool.nowMs() - startMs) / 1000, 200L);
        }
        assertThat(readsWaiting()).isZero();
        assertThat(pool.arrivals("late")).isEmpty();
    }

    @Test
    void aReadWhoseCallerHungUpLeavesTheQueue() throws IOException {
        pool.redis.set(pool.key(Key.PAUSED), "for a test");
        try (Socket unused = patient.call("GET", "/search?q=gone", "")) {
            await().until(() -> readsWaiting() == 1);
        }

        await().atMost(Duration.ofSeconds(20)).until(() -> readsWaiting() == 0);
        assertThat(pool.arrivals("gone")).isEmpty();
    }

    @Test
    void theBoardsOwnSlowDownIsPassedOnAndObeyed() {
        pool.board.intercept((arrival, board) -> Answer.json(429, "{}").withHeader("Retry-After", "100"));
        long startMs = pool.nowMs();

        for (HttpResponse<String> held : List.of(patient.get("/search?q=held"), hasty.get("/search?q=held"))) {
            assertThat(held.statusCode()).isEqualTo(429);
            assertThat(Long.parseLong(header(held, "Retry-After")))
                    .isBetween(100 - (pool.nowMs() - startMs) / 1000, 121L);
        }
        assertThat(pool.arrivals("held")).hasSize(1);
    }

    @Test
    void thePoolsPermitReachesTheBoardInNoHeader() {
        List<String> spellings = List.of(PERMIT, base64("me:" + PERMIT), base64(PERMIT + ":"));
        List<List<String>> headers = List.of(
                List.of("X-Pool-Token", PERMIT),
                List.of("Authorization", "Bearer " + spellings.get(0)),
                List.of("Authorization", "bearer\t" + spellings.get(0)),
                List.of("Authorization", "Basic " + spellings.get(1)),
                List.of("Authorization", "Basic " + spellings.get(2)),
                List.of("Idempotency-Key", PERMIT),
                List.of("X-Idempotency-Key", PERMIT),
                List.of("Accept", PERMIT));
        for (int n = 0; n < headers.size(); n++) {
            String[] header = headers.get(n).toArray(String[]::new);
            patient.get("/search?q=guarded-" + n, header);
            patient.post(Post.thread("cy", "A title", "This is guarded-" + n), header);
        }

        assertThat(pool.arrivals("guarded-"))
                .allSatisfy(arrival ->
                        assertThat(arrival.headers().toString()).doesNotContain(spellings.toArray(String[]::new)))
                .hasSize(2 * headers.size());
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }

    private static long readsWaiting() {
        return pool.redis.zcard(pool.key(Key.READERS));
    }
}
