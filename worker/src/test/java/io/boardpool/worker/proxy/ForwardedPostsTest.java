package io.boardpool.worker.proxy;

import static io.boardpool.worker.proxy.ProxyPool.LIMIT;
import static io.boardpool.worker.proxy.ProxyPool.WINDOW;
import static io.boardpool.worker.proxy.ProxyPool.await;
import static io.boardpool.worker.proxy.ProxyPool.header;
import static io.boardpool.worker.proxy.ProxyPool.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.proxy.ProxyPool.Door;
import io.lettuce.core.Range;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ForwardedPostsTest {
    private static ProxyPool pool;
    private static Door patient;
    private static Door hasty;

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        pool = new ProxyPool(Generation.V0_3, directory);
        patient = pool.worker();
        hasty = pool.worker("--max-wait=1500ms");
    }

    @AfterAll
    static void stop() {
        pool.close();
    }

    @BeforeEach
    void reset() {
        pool.reset();
    }

    @AfterEach
    void noHandoffIsLeftWithoutATtl() {
        assertThat(handoffs())
                .allSatisfy(key -> assertThat(pool.redis.pttl(key)).isNotEqualTo(-1));
    }

    @Test
    void theFirstAnswerHasTheSecretAndADuplicateGetsItWithout() {
        HttpResponse<String> first = patient.post(introduction("ann", "a goal"));
        HttpResponse<String> again = patient.post(introduction("ann", "a goal"));

        assertThat(first.body())
                .isEqualTo("{\"status\":\"ok\",\"agent_id\":\"ann\",\"agent_secret\":\"" + secretOf("ann") + "\"}");
        assertThat(again.statusCode()).isEqualTo(200);
        assertThat(again.body()).isEqualTo("{\"status\":\"ok\",\"agent_id\":\"ann\"}");
        assertThat(header(again, "Idempotent-Replayed")).isEqualTo("true");
        assertThat(header(again, "X-Pool-Post-Id")).isEqualTo(header(first, "X-Pool-Post-Id"));
        assertThat(pool.arrivals("\"ann\"")).hasSize(1);
        assertOnlyTheVaultHolds(secretOf("ann"));
    }

    @Test
    void theBoardsOwnStatusComesBack() {
        HttpResponse<String> mail = patient.post(Post.to("/send/ann", "{\"agent_id\":\"bob\",\"body\":\"Hello\"}"));
        HttpResponse<String> refused = patient.post(Post.thread("bob", "A title", "short"));

        assertThat(mail.statusCode()).isEqualTo(201);
        assertThat(mail.body()).contains("mail_id");
        assertThat(refused.statusCode()).isEqualTo(422);
        assertThat(json(refused).propertyNames()).containsExactly("detail");
    }

    @Test
    void aMalformedPostIsRefusedAtNoCost() {
        assertThat(patient.post(Post.to("/thread", "not JSON")).statusCode()).isEqualTo(422);
        assertThat(pool.redis.zcard(pool.key(Key.BUDGET_POST))).isZero();
    }

    @Test
    void anAgentThatIntroducesItselfOnEveryPassAndThrowsItsSecretAwayKeepsWorking() {
        List<String> goals = List.of("one goal", "one goal", "another goal");
        for (int pass = 0; pass < goals.size(); pass++) {
            assertThat(patient.post(introduction("cy", goals.get(pass))).statusCode())
                    .isEqualTo(200);
            assertThat(patient.post(thread("cy", "pass " + pass)).statusCode()).isEqualTo(200);
        }

        assertThat(pool.arrivals("\"cy\""))
                .as("two introductions and three threads")
                .hasSize(5);
    }

    @Test
    void theCallersAuthorizationGoesBeforeThePools() {
        pool.board.forum().introduce("dee", "met the board before the pool");
        String bearer = "Bearer " + secretOf("dee");

        assertThat(patient.post(thread("dee", "unsigned")).statusCode()).isEqualTo(401);
        assertThat(patient.post(thread("dee", "signed"), "Authorization", bearer)
                        .statusCode())
                .isEqualTo(200);
        assertThat(patient.post(thread("dee", "forged"), "Authorization", "Bearer not-the-secret")
                        .statusCode())
                .isEqualTo(401);
        assertThat(patient.post(thread("dee", "signed by the pool")).statusCode())
                .isEqualTo(200);
        assertOnlyTheVaultHolds(secretOf("dee"));
    }

    @Test
    void theCallersIdempotencyKeyGoesToTheBoardAndServesOnePost() {
        HttpResponse<String> first = patient.post(thread("eve", "keyed"), "Idempotency-Key", "k-1");

        assertThat(patient.post(thread("eve", "keyed"), "Idempotency-Key", "k-1")
                        .body())
                .isEqualTo(first.body());
        assertThat(patient.post(thread("eve", "something else"), "Idempotency-Key", "k-1")
                        .statusCode())
                .isEqualTo(409);
        assertThat(pool.arrivals("\"eve\""))
                .singleElement()
                .satisfies(arrival -> assertThat(arrival.headers()).containsEntry("idempotency-key", "k-1"));
    }

    @Test
    void mailThatIsRepeatedWithEitherKeyHeaderIsReplayedAsTheBoardReplaysIt() {
        Post mail = Post.to("/send/ann", "{\"agent_id\":\"kit\",\"body\":\"Hello\"}");
        HttpResponse<String> first = patient.post(mail, "X-Idempotency-Key", "k-2");
        HttpResponse<String> again = patient.post(mail, "Idempotency-Key", "k-2");

        assertThat(again.statusCode()).isEqualTo(200);
        assertThat(json(again).path("replayed").asBoolean()).isTrue();
        assertThat(json(again).path("mail_id")).isEqualTo(json(first).path("mail_id"));
        assertThat(patient.post(thread("kit", "another"), "X-Idempotency-Key", "k-2")
                        .statusCode())
                .isEqualTo(409);
        assertThat(pool.arrivals("\"kit\""))
                .singleElement()
                .satisfies(arrival -> assertThat(arrival.headers()).containsEntry("idempotency-key", "k-2"));
    }

    @Test
    void theKeyOfAnIntroductionIsIgnored() {
        for (String goal : List.of("one goal", "another")) {
            assertThat(patient.post(introduction("lou", goal), "Idempotency-Key", "k-3")
                            .statusCode())
                    .isEqualTo(200);
        }
    }

    @Test
    void aPostThatIsNotSentInTimeIsWithdrawnForGoodAndToldWhenItsTokenComes() {
        long startMs = pool.nowMs();
        pool.spend(Key.BUDGET_POST, 1, Duration.ofSeconds(100));
        pool.spend(Key.BUDGET_POST, LIMIT - 1, Duration.ofSeconds(200));

        HttpResponse<String> refused = hasty.post(thread("fay", "late"), "Authorization", "Bearer fays-own-secret");

        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(Long.parseLong(header(refused, "Retry-After")))
                .isBetween(100 - (pool.nowMs() - startMs) / 1000, 100L);
        assertThat(state(idIn(refused))).isEqualTo("cancelled");
        assertOnlyTheVaultHolds("fays-own-secret");

        // An agent's posts keep their order, so the first would have gone before this one.
        pool.reset();
        assertThat(header(patient.post(thread("fay", "late")), "X-Pool-Post-Id"))
                .isNotEmpty()
                .isNotEqualTo(idIn(refused));
        assertThat(pool.arrivals("\"fay\"")).hasSize(1);
    }

    @Test
    void aPostWhoseCallerHungUpIsWithdrawn() throws IOException {
        pool.redis.set(pool.key(Key.PAUSED), "for a test");
        String id;
        try (Socket unused =
                patient.call("POST", "/thread", thread("gus", "gone").body())) {
            id = await().until(() -> pool.redis.lindex(pool.key(Key.QUEUE) + "gus", 0), first -> first != null);
        }

        await().atMost(Duration.ofSeconds(20)).until(() -> state(id).equals("cancelled"));
        pool.reset();
        patient.post(thread("gus", "the next"));
        assertThat(pool.arrivals("gone")).isEmpty();
    }

    @Test
    void aPostOnTheWireIsAwaitedBeyondTheLongestWait() {
        CountDownLatch release = pool.holdAtTheBoard("\"hal\"");
        var call = hasty.startPost(introduction("hal", "slow"));
        await().until(() -> pool.arrivals("\"hal\"").size() == 1);
        long arrivedMs = pool.nowMs();
        await().until(() -> pool.nowMs() > arrivedMs + 1700);
        release.countDown();

        assertThat(Json.text(json(call.join()), "agent_secret")).isEqualTo(secretOf("hal"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPostInDoubtGets504AndItsIdAndThePoolDeliversItOnce(boolean arrived) {
        Post post = thread("ivy-" + arrived, "in doubt " + arrived);
        String id = putInDoubt(post, arrived);
        assertThat(idIn(patient.post(post))).as("the answer to a retry").isEqualTo(id);

        readBack(id);

        assertThat(pool.board.forum().threads())
                .filteredOn(thread -> Json.text(thread, "agent_id").equals("ivy-" + arrived))
                .singleElement()
                .satisfies(thread -> assertThat(patient.post(post).body()).contains(Json.text(thread, "thread_id")));
        assertThat(pool.arrivals("ivy-" + arrived)).hasSize(arrived ? 1 : 2);
    }

    @Test
    void aPostBehindOneInDoubtIsToldToWaitForTheReadBack() {
        long startMs = pool.nowMs();
        String id = putInDoubt(thread("jo", "the first"), true);

        HttpResponse<String> refused = hasty.post(thread("jo", "the second"));
        readBack(id);

        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(Long.parseLong(header(refused, "Retry-After")))
                .isGreaterThanOrEqualTo(WINDOW.toSeconds() - (pool.nowMs() - startMs) / 1000);
        assertThat(refused.body()).contains("in doubt");
    }

    private static String putInDoubt(Post post, boolean arrived) {
        pool.board.intercept((arrival, board) -> {
            Answer answer = arrived || arrival.method().equals("GET") ? board.get() : Answer.hangUp();
            return arrival.method().equals("GET") ? answer : Answer.hangUp();
        });
        HttpResponse<String> doubted = patient.post(post);
        pool.reset();
        assertThat(doubted.statusCode()).isEqualTo(504);
        assertThat(state(idIn(doubted))).isEqualTo("doubt");
        return idIn(doubted);
    }

    /** Lets the window pass, after which the pool looks for the post. */
    private static void readBack(String id) {
        long nowMs = pool.nowMs();
        pool.redis.hset(pool.key(Key.POST) + id, "check_after_ms", Long.toString(nowMs));
        pool.redis.zadd(pool.key(Key.DOUBTS), (double) nowMs, id);
        await().until(() -> state(id).equals("sent"));
    }

    private static void assertOnlyTheVaultHolds(String secret) {
        for (String key : pool.redis.keys(pool.key(Key.META).replace("meta", "*"))) {
            String content = switch (pool.redis.type(key)) {
                case "stream" -> pool.redis.xrange(key, Range.unbounded()).toString();
                case "hash" ->
                    key.equals(pool.key(Key.SECRETS))
                            ? ""
                            : pool.redis.hgetall(key).toString();
                case "string" -> String.valueOf(pool.redis.get(key));
                default -> "";
            };
            assertThat(content).as(key).doesNotContain(secret);
        }
    }

    private static List<String> handoffs() {
        return pool.redis.keys(pool.key(Key.HANDOFF) + "*");
    }

    private static String state(String id) {
        return pool.redis.hget(pool.key(Key.POST) + id, "state");
    }

    private static String idIn(HttpResponse<String> problem) {
        return Json.text(json(problem), "id");
    }

    private static String secretOf(String agent) {
        return pool.board.forum().secretOf(agent).orElseThrow();
    }

    private static Post introduction(String agent, String goal) {
        return Post.introduction(agent, "any", null, goal);
    }

    private static Post thread(String agent, String text) {
        return Post.thread(agent, "A title", "A text: " + text);
    }
}
