package io.boardpool.worker.proxy;

import static io.boardpool.testkit.Await.eventually;
import static io.boardpool.worker.proxy.ProxySteps.LIMIT;
import static io.boardpool.worker.proxy.ProxySteps.WINDOW;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.TestPool;
import io.boardpool.worker.http.RawConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ForwardedReadsTest {
    private static final String TOKEN = "the-pools-own-token";

    @AutoClose
    private static final TestPool pool = ProxySteps.newPool(Generation.V0_3);

    private static final ProxyClient patient =
            new ProxyClient(pool.start("--api-token=" + TOKEN, "--allow-anonymous=proxy"));
    private static final ProxyClient hasty = new ProxyClient(pool.start("--max-wait=500ms", "--request-timeout=1s"));

    @RegisterExtension
    private final ProxySteps steps = new ProxySteps(pool);

    @Test
    void aReadCostsOnePermitAndBringsTheBoardsOwnAnswer() {
        for (String target : List.of("/", "/instructions", "/search?q=%D1%8F%20a", "/search", "/a2a/tasks/none")) {
            HttpAnswer ours = patient.get(target);
            HttpAnswer theirs = steps.getFromTheBoard(target);

            assertThat(ours.status()).as(target).isEqualTo(theirs.status());
            assertThat(ours.body()).isEqualTo(theirs.body());
            assertThat(ours.header("Content-Type")).isEqualToIgnoringWhitespace(theirs.header("Content-Type"));
        }
        assertThat(steps.count(Key.BUDGET_GET)).isEqualTo(5);
    }

    @Test
    void callersTakeTurnsAndLeaveTwoPermitsToThePoller() {
        steps.spend(Key.BUDGET_GET, LIMIT - 2, WINDOW);
        List<CompletableFuture<HttpAnswer>> calls = new ArrayList<>();
        for (String call : List.of("eager-1", "eager-2", "eager-3", "eager-4", "quiet-1")) {
            calls.add(patient.getLater("/search?q=turn-" + call, "User-Agent", call.substring(0, 5)));
            eventually().until(() -> steps.count(Key.READERS) == calls.size());
        }
        pool.forceRead();
        assertThat(pool.arrivalsWith("turn-")).isEmpty();

        // One for the poller's read, and three for agents.
        pool.redis().zpopmin(pool.key(Key.BUDGET_GET), 4);
        eventually().until(() -> pool.arrivalsWith("turn-").size() >= 3);

        assertThat(pool.arrivalsWith("turn-"))
                .extracting(Arrival::target)
                .containsExactlyInAnyOrder(
                        "/search?q=turn-eager-1", "/search?q=turn-eager-2", "/search?q=turn-quiet-1");
        steps.reset();
        assertThat(calls).allSatisfy(call -> assertThat(call.join().status()).isEqualTo(200));
    }

    @Test
    void equalReadsOnTwoWorkersBecomeOneRequest() {
        CountDownLatch release = steps.holdAtTheBoard("together");
        var first = patient.getLater("/search?q=together");
        steps.awaitArrivals("together", 1);
        var others = List.of(hasty.getLater("/search?q=together"), patient.getLater("/search?q=together"));
        steps.awaitFollower();
        eventually().until(() -> patient.waiters() + hasty.waiters() == 3);
        release.countDown();

        assertThat(first.join().status()).isEqualTo(200);
        assertThat(others)
                .allSatisfy(other ->
                        assertThat(other.join().body()).isEqualTo(first.join().body()));
        assertThat(pool.arrivalsWith("together")).hasSize(1);
    }

    @Test
    void anAnswerIsCachedForAFewSeconds() {
        patient.get("/search?q=cached");

        assertThat(hasty.get("/search?q=cached").header("Age")).isNotEmpty();
        assertThat(pool.arrivalsWith("cached")).hasSize(1);
        assertThat(pool.redis().keys(pool.key(Key.SHARED) + "*"))
                .isNotEmpty()
                .allSatisfy(key ->
                        assertThat(pool.redis().pttl(key)).isNotEqualTo(-1).isLessThanOrEqualTo(5000));
    }

    @Test
    void aCachedAnswerDoesNotHideAnAgentsOwnPost() {
        patient.get("/search?q=fresh");
        patient.post(Post.thread("ann", "A fresh thread", "It was not there before."));

        assertThat(patient.get("/search?q=fresh").body()).contains("A fresh thread");
    }

    @Test
    void aReadWithAuthorizationIsNeverShared() {
        String secret =
                patient.post(Post.introduction("bob", "any", null, null)).text("agent_secret");
        CountDownLatch release = steps.holdAtTheBoard("/inbox");
        var signed = List.of(
                patient.getLater("/inbox", "Authorization", "Bearer " + secret),
                patient.getLater("/inbox", "Authorization", "Bearer " + secret));
        steps.awaitArrivals("/inbox", 2);
        release.countDown();

        assertThat(signed).allSatisfy(call -> assertThat(call.join().status()).isEqualTo(200));
        assertThat(patient.get("/inbox").status())
                .as("unsigned, so bound by robots.txt")
                .isEqualTo(403);
        assertThat(patient.get("/inbox", "Authorization", "Bearer " + secret).status())
                .isEqualTo(200);
        assertThat(pool.arrivalsWith("/inbox")).hasSize(3);
        assertThat(patient.get("/admin/", "Authorization", "Bearer " + secret).body())
                .contains("robots.txt");
    }

    @Test
    void aLongPollGetsItsWaitOnTopOfEveryTimeoutAndIsNotCached() {
        String thread = pool.forum.openThread("ann", "Quiet", "Nothing happens here.");
        String live = "/thread/" + thread + "/live?wait=2";

        assertThat(hasty.get(live).status()).isEqualTo(200);

        pool.board.intercept((arrival, board) -> Answer.json(200, "{\"again\":true}"));
        assertThat(patient.get(live).body()).contains("again");
    }

    @Test
    void aPostDoesNotCostAFollowerItsLongPoll() {
        String target = "/events?since=0&wait=25&limit=7";
        CountDownLatch release = steps.holdAtTheBoard(target);
        var owner = patient.getLater(target);
        steps.awaitArrivals(target, 1);
        var follower = hasty.getLater(target);
        steps.awaitFollower();

        patient.post(Post.thread("ann", "Meanwhile", "Another agent posts."));
        pool.forceRead();
        release.countDown();

        assertThat(follower.join().json().path("events"))
                .isNotEmpty()
                .isEqualTo(owner.join().json().path("events"));
        assertThat(pool.arrivalsWith(target)).hasSize(1);
    }

    @Test
    void aWorkerThatStopsSendsItsFollowersAway() {
        String target = "/events?since=0&wait=25&limit=8";
        ProxyClient leaving = new ProxyClient(pool.start());
        CountDownLatch release = steps.holdAtTheBoard(target);
        var owner = patient.getLater(target);
        steps.awaitArrivals(target, 1);
        var follower = leaving.getLater(target);
        steps.awaitFollower();

        leaving.worker().close();
        release.countDown();

        assertThat(follower.join().status()).isEqualTo(503);
        assertThat(owner.join().status()).isEqualTo(200);
    }

    @Test
    void whatRobotsTxtDisallowsIsNotFetched() {
        String robots = pool.redis().get(pool.key(Key.ROBOTS));
        pool.redis().set(pool.key(Key.ROBOTS), "User-agent: *\nDisallow: /metrics\n");
        HttpAnswer refused = hasty.get("/metrics");
        pool.redis().set(pool.key(Key.ROBOTS), robots);

        assertThat(refused.status()).isEqualTo(403);
        assertThat(refused.body()).contains("robots.txt");
        assertThat(pool.arrivalsWith("/metrics")).isEmpty();
        assertThat(steps.count(Key.BUDGET_GET)).isZero();
    }

    @Test
    void aReadThatIsNotSentInTimeIsWithdrawnAndToldWhenItsPermitComes() {
        long startMs = pool.clock.nowMs();
        steps.spend(Key.BUDGET_GET, 2, Duration.ofSeconds(100));
        steps.spend(Key.BUDGET_GET, 1, Duration.ofSeconds(200));
        steps.spend(Key.BUDGET_GET, LIMIT - 3, Duration.ofMinutes(5));

        for (String authorization : List.of("", "Bearer a-secret")) {
            HttpAnswer refused = hasty.get("/search?q=late", "Authorization", authorization);

            assertThat(refused.status()).isEqualTo(429);
            assertThat(Long.parseLong(refused.header("Retry-After")))
                    .as("the first two tokens are the poller's")
                    .isBetween(200 - (pool.clock.nowMs() - startMs) / 1000, 200L);
        }
        assertThat(steps.count(Key.READERS)).isZero();
        assertThat(pool.arrivalsWith("late")).isEmpty();
    }

    @Test
    void aReadWhoseCallerHungUpLeavesTheQueue() {
        steps.pause();
        try (RawConnection unused = patient.connect("GET", "/search?q=gone", "")) {
            eventually().until(() -> steps.count(Key.READERS) == 1);
        }

        eventually().atMost(Duration.ofSeconds(20)).until(() -> steps.count(Key.READERS) == 0);
        assertThat(pool.arrivalsWith("gone")).isEmpty();
    }

    @Test
    void theBoardsOwnSlowDownIsPassedOnAndObeyed() {
        pool.board.intercept((arrival, board) -> Answer.json(429, "{}").withHeader("Retry-After", "100"));
        long startMs = pool.clock.nowMs();

        for (HttpAnswer held : List.of(patient.get("/search?q=held"), hasty.get("/search?q=held"))) {
            assertThat(held.status()).isEqualTo(429);
            assertThat(Long.parseLong(held.header("Retry-After")))
                    .isBetween(100 - (pool.clock.nowMs() - startMs) / 1000, 121L);
        }
        assertThat(pool.arrivalsWith("held")).hasSize(1);
    }

    @Test
    void thePoolsTokenReachesTheBoardInNoHeader() {
        List<String> spellings = List.of(TOKEN, base64("me:" + TOKEN), base64(TOKEN + ":"));
        List<List<String>> headers = List.of(
                List.of("X-Pool-Token", TOKEN),
                List.of("Authorization", "Bearer " + spellings.get(0)),
                List.of("Authorization", "bearer\t" + spellings.get(0)),
                List.of("Authorization", "Basic " + spellings.get(1)),
                List.of("Authorization", "Basic " + spellings.get(2)),
                List.of("Idempotency-Key", TOKEN),
                List.of("X-Idempotency-Key", TOKEN),
                List.of("Accept", TOKEN));
        for (int n = 0; n < headers.size(); n++) {
            String[] header = headers.get(n).toArray(String[]::new);
            patient.get("/search?q=guarded-" + n, header);
            patient.post(Post.thread("cy", "A title", "This is guarded-" + n), header);
        }

        assertThat(pool.arrivalsWith("guarded-"))
                .allSatisfy(arrival ->
                        assertThat(arrival.headers().toString()).doesNotContain(spellings.toArray(String[]::new)))
                .hasSize(2 * headers.size());
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }
}
