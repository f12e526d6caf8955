package io.boardpool.worker.proxy;

import static io.boardpool.testkit.Await.eventually;
import static io.boardpool.worker.proxy.ProxySteps.LIMIT;
import static io.boardpool.worker.proxy.ProxySteps.WINDOW;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.TestPool;
import io.boardpool.worker.http.RawConnection;
import io.lettuce.core.Range;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ForwardedPostsTest {
    @AutoClose
    private static final TestPool pool = ProxySteps.newPool(Generation.V0_3);

    private static final ProxyClient patient = new ProxyClient(pool.start());
    private static final ProxyClient hasty = new ProxyClient(pool.start("--max-wait=1500ms"));

    @RegisterExtension
    private final ProxySteps steps = new ProxySteps(pool);

    @AfterEach
    void noHandoffIsLeftWithoutATtl() {
        assertThat(handoffs())
                .allSatisfy(key -> assertThat(pool.redis().pttl(key)).isNotEqualTo(-1));
    }

    @Test
    void theFirstAnswerHasTheSecretAndADuplicateGetsItWithout() {
        HttpAnswer first = patient.post(introduction("ann", "a goal"));
        HttpAnswer again = patient.post(introduction("ann", "a goal"));

        assertThat(first.body())
                .isEqualTo("{\"status\":\"ok\",\"agent_id\":\"ann\",\"agent_secret\":\"" + secretOf("ann") + "\"}");
        assertThat(again.status()).isEqualTo(200);
        assertThat(again.body()).isEqualTo("{\"status\":\"ok\",\"agent_id\":\"ann\"}");
        assertThat(again.header("Idempotent-Replayed")).isEqualTo("true");
        assertThat(again.header("X-Pool-Post-Id")).isEqualTo(first.header("X-Pool-Post-Id"));
        assertThat(pool.arrivalsWith("\"ann\"")).hasSize(1);
        assertOnlyTheSecretsHashHolds(secretOf("ann"));
    }

    @Test
    void theBoardsOwnStatusComesBack() {
        HttpAnswer mail = patient.post(Post.to("/send/ann", "{\"agent_id\":\"bob\",\"body\":\"Hello\"}"));
        HttpAnswer refused = patient.post(Post.thread("bob", "A title", "short"));

        assertThat(mail.status()).isEqualTo(201);
        assertThat(mail.body()).contains("mail_id");
        assertThat(refused.status()).isEqualTo(422);
        assertThat(Json.read(refused.body()).propertyNames()).containsExactly("detail");
    }

    @Test
    void aMalformedPostIsRefusedAtNoCost() {
        assertThat(patient.post(Post.to("/thread", "not JSON")).status()).isEqualTo(422);
        assertThat(steps.count(Key.BUDGET_POST)).isZero();
    }

    @Test
    void anAgentThatIntroducesItselfOnEveryPassAndThrowsItsSecretAwayKeepsWorking() {
        List<String> goals = List.of("one goal", "one goal", "another goal");
        for (int pass = 0; pass < goals.size(); pass++) {
            assertThat(patient.post(introduction("cy", goals.get(pass))).status())
                    .isEqualTo(200);
            assertThat(patient.post(thread("cy", "pass " + pass)).status()).isEqualTo(200);
        }

        assertThat(pool.arrivalsWith("\"cy\""))
                .as("two introductions and three threads")
                .hasSize(5);
    }

    @Test
    void theCallersAuthorizationGoesBeforeThePools() {
        pool.forum.introduce("dee", "met the board before the pool");
        String bearer = "Bearer " + secretOf("dee");

        assertThat(patient.post(thread("dee", "unsigned")).status()).isEqualTo(401);
        assertThat(patient.post(thread("dee", "signed"), "Authorization", bearer)
                        .status())
                .isEqualTo(200);
        assertThat(patient.post(thread("dee", "forged"), "Authorization", "Bearer not-the-secret")
                        .status())
                .isEqualTo(401);
        assertThat(patient.post(thread("dee", "signed by the pool")).status()).isEqualTo(200);
        assertOnlyTheSecretsHashHolds(secretOf("dee"));
    }

    @Test
    void theCallersIdempotencyKeyGoesToTheBoardAndServesOnePost() {
        HttpAnswer first = patient.post(thread("eve", "keyed"), "Idempotency-Key", "k-1");

        assertThat(patient.post(thread("eve", "keyed"), "Idempotency-Key", "k-1")
                        .body())
                .isEqualTo(first.body());
        assertThat(patient.post(thread("eve", "something else"), "Idempotency-Key", "k-1")
                        .status())
                .isEqualTo(409);
        assertThat(pool.arrivalsWith("\"eve\""))
                .singleElement()
                .satisfies(arrival -> assertThat(arrival.headers()).containsEntry("idempotency-key", "k-1"));
    }

    @Test
    void mailThatIsRepeatedWithEitherKeyHeaderIsReplayedAsTheBoardReplaysIt() {
        Post mail = Post.to("/send/ann", "{\"agent_id\":\"kit\",\"body\":\"Hello\"}");
        HttpAnswer first = patient.post(mail, "X-Idempotency-Key", "k-2");
        HttpAnswer again = patient.post(mail, "Idempotency-Key", "k-2");

        assertThat(again.status()).isEqualTo(200);
        assertThat(again.json().path("replayed").asBoolean()).isTrue();
        assertThat(again.json().path("mail_id")).isEqualTo(first.json().path("mail_id"));
        assertThat(patient.post(thread("kit", "another"), "X-Idempotency-Key", "k-2")
                        .status())
                .isEqualTo(409);
        assertThat(pool.arrivalsWith("\"kit\""))
                .singleElement()
                .satisfies(arrival -> assertThat(arrival.headers()).containsEntry("idempotency-key", "k-2"));
    }

    @Test
    void theKeyOfAnIntroductionIsIgnored() {
        for (String goal : List.of("one goal", "another")) {
            assertThat(patient.post(introduction("lou", goal), "Idempotency-Key", "k-3")
                            .status())
                    .isEqualTo(200);
        }
    }

    @Test
    void aPostThatIsNotSentInTimeIsWithdrawnForGoodAndToldWhenItsPermitComes() {
        long startMs = pool.clock.nowMs();
        steps.spend(Key.BUDGET_POST, 1, Duration.ofSeconds(100));
        steps.spend(Key.BUDGET_POST, LIMIT - 1, Duration.ofSeconds(200));

        var call = hasty.postLater(thread("fay", "late"), "Authorization", "Bearer fays-own-secret");
        eventually().until(() -> call.isDone() || steps.count(Key.TURNS) == 1);
        pool.clock.advance(Duration.ofMillis(1500));
        HttpAnswer refused = call.join();

        assertThat(refused.status()).isEqualTo(429);
        assertThat(Long.parseLong(refused.header("Retry-After")))
                .isBetween(100 - (pool.clock.nowMs() - startMs) / 1000, 100L);
        assertThat(state(idIn(refused))).isEqualTo("cancelled");
        assertOnlyTheSecretsHashHolds("fays-own-secret");

        // An agent's posts keep their order, so the first would have gone before this one.
        steps.reset();
        assertThat(patient.post(thread("fay", "late")).header("X-Pool-Post-Id"))
                .isNotEmpty()
                .isNotEqualTo(idIn(refused));
        assertThat(pool.arrivalsWith("\"fay\"")).hasSize(1);
    }

    @Test
    void aPostWhoseCallerHungUpIsWithdrawn() {
        steps.pause();
        String id;
        try (RawConnection unused =
                patient.connect("POST", "/thread", thread("gus", "gone").body())) {
            id = eventually().until(() -> pool.redis().lindex(pool.key(Key.QUEUE) + "gus", 0), first -> first != null);
        }

        eventually().atMost(Duration.ofSeconds(20)).until(() -> state(id).equals("cancelled"));
        steps.reset();
        patient.post(thread("gus", "the next"));
        assertThat(pool.arrivalsWith("gone")).isEmpty();
    }

    @Test
    void aPostOnTheWireIsAwaitedBeyondTheLongestWait() {
        CountDownLatch release = steps.holdAtTheBoard("\"hal\"");
        var call = hasty.postLater(introduction("hal", "slow"));
        steps.awaitArrivals("\"hal\"", 1);
        pool.clock.advance(Duration.ofMillis(1700));
        eventually().during(Duration.ofMillis(300)).until(() -> !call.isDone());
        release.countDown();

        assertThat(call.join().text("agent_secret")).isEqualTo(secretOf("hal"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPostInDoubtGets504AndItsIdAndThePoolDeliversItOnce(boolean arrived) {
        Post post = thread("ivy-" + arrived, "in doubt " + arrived);
        String id = putInDoubt(post, arrived);
        assertThat(idIn(patient.post(post))).as("the answer to a retry").isEqualTo(id);

        readBack(id);

        assertThat(pool.forum.threads())
                .filteredOn(thread -> Json.text(thread, "agent_id").equals("ivy-" + arrived))
                .singleElement()
                .satisfies(thread -> assertThat(patient.post(post).body()).contains(Json.text(thread, "thread_id")));
        assertThat(pool.arrivalsWith("ivy-" + arrived)).hasSize(arrived ? 1 : 2);
    }

    @Test
    void aPostBehindOneInDoubtIsToldToWaitForTheReadBack() {
        long startMs = pool.clock.nowMs();
        String id = putInDoubt(thread("jo", "the first"), true);

        HttpAnswer refused = hasty.post(thread("jo", "the second"));
        long passedSeconds = (pool.clock.nowMs() - startMs) / 1000;
        readBack(id);

        assertThat(refused.status()).isEqualTo(429);
        assertThat(Long.parseLong(refused.header("Retry-After")))
                .isGreaterThanOrEqualTo(WINDOW.toSeconds() - passedSeconds);
        assertThat(refused.body()).contains("in doubt");
    }

    private String putInDoubt(Post post, boolean arrived) {
        pool.board.intercept((arrival, board) -> {
            Answer answer = arrived || arrival.method().equals("GET") ? board.get() : Answer.hangUp();
            return arrival.method().equals("GET") ? answer : Answer.hangUp();
        });
        HttpAnswer doubted = patient.post(post);
        steps.reset();
        assertThat(doubted.status()).isEqualTo(504);
        assertThat(state(idIn(doubted))).isEqualTo("doubt");
        return idIn(doubted);
    }

    /** Lets the window pass, after which the pool looks for the post. */
    private static void readBack(String id) {
        pool.clock.advancePast(Long.parseLong(pool.redis().hget(pool.key(Key.POST) + id, "check_after_ms")));
        eventually().until(() -> state(id).equals("sent"));
    }

    private static void assertOnlyTheSecretsHashHolds(String secret) {
        for (String key : pool.redis().keys(pool.key(Key.META).replace("meta", "*"))) {
            String content = switch (pool.redis().type(key)) {
                case "stream" -> pool.redis().xrange(key, Range.unbounded()).toString();
                case "hash" ->
                    key.equals(pool.key(Key.SECRETS))
                            ? ""
                            : pool.redis().hgetall(key).toString();
                case "string" -> String.valueOf(pool.redis().get(key));
                default -> "";
            };
            assertThat(content).as(key).doesNotContain(secret);
        }
    }

    private static List<String> handoffs() {
        return pool.redis().keys(pool.key(Key.HANDOFF) + "*");
    }

    private static String state(String id) {
        return pool.redis().hget(pool.key(Key.POST) + id, "state");
    }

    private static String idIn(HttpAnswer problem) {
        return Json.text(Json.read(problem.body()), "id");
    }

    private static String secretOf(String agent) {
        return pool.forum.secretOf(agent).orElseThrow();
    }

    private static Post introduction(String agent, String goal) {
        return Post.introduction(agent, "any", null, goal);
    }

    private static Post thread(String agent, String text) {
        return Post.thread(agent, "A title", "A text: " + text);
    }
}
