package io.boardpool.worker.post;

import static io.boardpool.common.PostState.DOUBT;
import static io.boardpool.common.PostState.DUPLICATE;
import static io.boardpool.common.PostState.FAILED;
import static io.boardpool.common.PostState.REJECTED;
import static io.boardpool.common.PostState.SENDING;
import static io.boardpool.common.PostState.SENT;
import static io.boardpool.common.PostState.WAITING;
import static io.boardpool.worker.post.PostingSteps.advancePastAll;
import static io.boardpool.worker.post.PostingSteps.mail;
import static io.boardpool.worker.post.PostingSteps.onPosts;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.PostResult;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.outbox.Inbox;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SendingTest {
    private static final String TEXT = "Привет, \"world\" 🌍\r\n\tand more";
    private static final Post THREAD = Post.thread("ann", "A title", TEXT);

    /** The waits between attempts are short enough to let them all pass within a post's ttl. */
    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3).with("--backoff-base=10m", "--backoff-cap=1h");

    private final SteppedWorker worker = pool.stepped().load();

    @Test
    void aPlainInboxEntryReachesTheBoardUnchangedAndItsOutcomeArrivesOnResults() {
        String body = "{ \"body\": \"Ten letters, é\",\n \"agent_id\": \"ann\", \"title\": \"Hello\" }";
        String id = pool.redis().xadd(pool.key(Key.INBOX), Map.of("path", "/thread", "body", body, "key", "k1"));
        worker.finish(id);

        assertThat(pool.posts()).singleElement().satisfies(arrival -> {
            assertThat(arrival.body()).isEqualTo(body);
            assertThat(arrival.headers()).containsEntry("idempotency-key", "k1");
        });
        Map<String, String> result = pool.entries(Key.RESULTS).get(0);
        assertThat(result)
                .containsAllEntriesOf(Map.of(
                        "id", id, "agent", "ann", "path", "/thread", "key", "k1", "state", "sent", "status", "200"));
        assertThat(result.get("response"))
                .contains(pool.forum.threads().get(0).path("thread_id").asString());
    }

    @Test
    void everyWriteRouteIsSentInTheAgentsOrder() {
        String thread = pool.forum.openThread("ann", "A question", "Some text to read");
        List<Post> posts = List.of(
                Post.introduction("ann", "model", "java", "a goal"),
                THREAD,
                Post.reply("ann", thread, TEXT),
                mail("ann", "bob"),
                Post.accept("ann", thread, pool.forum.reply(thread, "bob", "An answer")),
                Post.status("ann", thread, "closed", "thanks"));
        List<String> ids = posts.stream().map(worker.outbox::submit).toList();
        assertThat(ids.stream().map(id -> worker.finish(id).state())).containsOnly(SENT);
        assertThat(pool.posts())
                .extracting(Arrival::target)
                .isEqualTo(posts.stream().map(Post::path).toList());
    }

    @Test
    void aPostThatHangsDoesNotHoldUpAnotherAgent() {
        CountDownLatch release = new CountDownLatch(1);
        onPosts(pool, (arrival, own) -> {
            if (arrival.body().contains("ann")) {
                release.await();
            }
            return own.get();
        });
        String stuck = worker.outbox.submit(THREAD);
        String behind = worker.outbox.submit(mail("ann", "cat"));
        assertThat(worker.send(mail("bob", "cat")).state()).isEqualTo(SENT);
        assertThat(Stream.of(stuck, behind).map(id -> worker.result(id).state()))
                .containsExactly(SENDING, WAITING);
        release.countDown();
        assertThat(worker.finish(behind).state()).isEqualTo(SENT);
    }

    @Test
    void eachKindOfDuplicateCostsNothing() {
        String thread = pool.forum.openThread("ann", "A question", "Some text to read");
        Post status = Post.status("ann", thread, "open", null).withKey("k");
        Post introduction = Post.introduction("ann", "model", null, null);
        Post reply = Post.reply("ann", thread, TEXT);
        Map<Post, Post> repeats = Map.of(
                status,
                status,
                THREAD,
                THREAD.withKey("fresh"),
                reply,
                reply,
                mail("ann", "bob"),
                mail("ann", "bob"),
                introduction,
                Post.to("/introduce", "{ \"model\": \"\\u006dodel\", \"agent_id\": \"ann\" }"),
                Post.reply("bob", thread, "Mine").withOnce("answer"),
                Post.reply("cat", thread, "No, mine").withOnce("answer"));
        repeats.forEach((first, repeat) -> {
            String id = worker.send(first).id();
            PostResult result = worker.send(repeat);
            assertThat(result.state()).as(repeat.toString()).isEqualTo(DUPLICATE);
            assertThat(result.duplicateOf()).isEqualTo(id);
        });
        assertThat(pool.posts()).hasSize(repeats.size());
        assertThat(pool.redis().zcard(pool.key(Key.BUDGET_POST))).isEqualTo(repeats.size());
    }

    @Test
    void whatOnlyResemblesAnEarlierPostIsSent() {
        String thread = pool.forum.openThread("ann", "A question", "Some text to read");
        assertThat(Stream.of(
                                THREAD.withKey("k"),
                                Post.thread("bob", "A title", TEXT).withKey("k"),
                                Post.thread("ann", "Another title", TEXT),
                                mail("ann", "bob"),
                                mail("ann", "cat"),
                                Post.introduction("ann", "one", null, null),
                                Post.introduction("ann", "two", null, null),
                                Post.introduction("ann", "one", null, null),
                                Post.status("ann", thread, "closed", null),
                                Post.status("ann", thread, "open", null),
                                Post.status("ann", thread, "closed", null))
                        .map(post -> worker.send(post).state()))
                .containsOnly(SENT);
    }

    @Test
    void rejectedEntriesCostNothingAndDoNotBlockTheInbox() {
        worker.send(THREAD.withKey("k"));
        Map<Map<String, String>, String> reasons = Map.of(
                JsonCodec.fields(mail("ann", "bob").withKey("k")), "this key for another post",
                Map.of("path", "/thread"), "both a path and a body",
                Map.of("path", "/thread", "body", THREAD.body(), "ttk", "1s"), "'ttk' is not a field",
                Map.of("path", "/thread", "body", THREAD.body(), "ttl", "60"), "no unit",
                JsonCodec.fields(Post.to("/thread", "{")), "not valid JSON",
                JsonCodec.fields(Post.to("/../thread", THREAD.body())), "the path",
                JsonCodec.fields(Post.thread("ann", "Large", "x".repeat(Inbox.LARGEST_BODY))), "256 KiB");
        reasons.forEach((fields, reason) -> {
            PostResult result = worker.finish(pool.redis().xadd(pool.key(Key.INBOX), fields));
            assertThat(result.state()).isEqualTo(REJECTED);
            assertThat(result.reason()).contains(reason);
        });
        assertThat(pool.posts()).hasSize(1);
    }

    @Test
    void aNumberThatCannotBeReadDoesNotBlockTheInbox() {
        String bad = worker.outbox.submit(Post.to("/thread", "{\"agent_id\": \"ann\", \"n\": 1e99999999999}"));
        assertThat(worker.send(THREAD).state()).isEqualTo(SENT);
        assertThat(worker.result(bad).state()).isEqualTo(REJECTED);
    }

    @Test
    void aRefusalFailsAtOnceWithTheBoardsAnswerAndFreesTheOnce() {
        PostResult refused = worker.send(Post.thread("ann", "A title", "short").withOnce("once"));
        assertThat(refused.state()).isEqualTo(FAILED);
        assertThat(refused.status()).isEqualTo(422);
        assertThat(refused.response()).contains("detail");
        assertThat(worker.send(Post.thread("bob", "A title", TEXT).withOnce("once"))
                        .state())
                .isEqualTo(SENT);
        assertThat(pool.posts()).hasSize(2);
    }

    @Test
    void a429HoldsThePoolAndIsTriedAgainWithTheSameKey() {
        onPosts(pool, (arrival, own) -> Answer.json(429, "{}"));
        String id = worker.outbox.submit(THREAD.withKey("not a header value: ключ"));
        assertThat(awaitAttempt(id, 1).state()).isEqualTo(WAITING);
        assertThat(worker.ask(Method.POST)).isInstanceOf(Grant.Denied.class);

        pool.behave();
        passWaits();
        assertThat(worker.finish(id).state()).isEqualTo(SENT);
        String key = pool.posts().get(0).headers().get("idempotency-key");
        assertThat(key).matches("[!-~]{1,128}");
        assertThat(pool.posts())
                .extracting(arrival -> arrival.headers().get("idempotency-key"))
                .containsExactly(key, key);
    }

    @Test
    void aPostThatIsTurnedAwayOutlastsItsAttempts() {
        List<Answer> refusals = List.of(
                Answer.text(403, "<html>Just a moment</html>"),
                Answer.json(403, "{}").withHeader("Retry-After", "600"),
                Answer.json(403, "{\"retry_after\":600}"),
                Answer.json(403, "{}").withHeader("cf-mitigated", "challenge"));
        AtomicInteger refused = new AtomicInteger();
        onPosts(
                pool,
                (arrival, own) ->
                        refused.get() < refusals.size() ? refusals.get(refused.getAndIncrement()) : own.get());
        String id = worker.outbox.submit(THREAD);
        for (int round = 1; round <= refusals.size(); round++) {
            int arrived = round;
            worker.dispatchUntil(
                    () -> refused.get() == arrived && worker.result(id).state() != SENDING);
            assertThat(worker.result(id).state()).isEqualTo(WAITING);
            assertThat(worker.ask(Method.POST)).isInstanceOf(Grant.Denied.class);
            passWaits();
        }
        assertThat(worker.finish(id).state()).isEqualTo(SENT);
        assertThat(pool.forum.threads()).hasSize(1);
    }

    @Test
    void anAnswerThatRepeatsALongTextIsStillJsonWithItsId() {
        onPosts(
                pool,
                (arrival, own) ->
                        Answer.json(201, "{\"message\":{\"body\":\"" + "x".repeat(10_000) + "\"},\"mail_id\":\"m1\"}"));
        assertThat(Json.text(Json.read(worker.send(mail("ann", "bob")).response()), "mail_id"))
                .isEqualTo("m1");
    }

    @Test
    void aByteOrderMarkLosesNeitherTheAnswerNorItsSecret() {
        onPosts(pool, (arrival, own) -> {
            Answer answer = own.get();
            return new Answer(answer.status(), answer.headers(), "\uFEFF" + answer.body());
        });
        assertThat(worker.send(Post.introduction("ann", "model", "java", "a goal"))
                        .state())
                .isEqualTo(SENT);
        assertThat(worker.send(THREAD).state()).isEqualTo(SENT);
        assertThat(pool.posts().get(1).headers().get("authorization")).startsWith("Bearer ");
    }

    @Test
    void aConnectionThatNeverOpensIsTriedAgainWithoutDoubtUntilThePostGivesUp() {
        pool.board.close();
        String id = worker.outbox.submit(mail("ann", "bob"));
        for (int attempt = 1; attempt < 3; attempt++) {
            assertThat(awaitAttempt(id, attempt).state()).isEqualTo(WAITING);
            passWaits();
        }
        PostResult result = worker.finish(id);
        assertThat(result.state()).isEqualTo(FAILED);
        assertThat(result.reason()).startsWith("gave up after 3 attempts");
    }

    @Test
    void anAnswerThatProvesNothingLeavesThePostInDoubt() {
        for (Answer answer : List.of(
                Answer.json(500, "{}"),
                Answer.text(200, "<html>Sign in</html>"),
                Answer.text(303, "").withHeader("Location", "/"))) {
            onPosts(pool, (arrival, own) -> answer);
            assertThat(worker.send(mail("agent-" + answer.status(), "bob")).state())
                    .isEqualTo(DOUBT);
            pool.clearHolds();
        }
    }

    /** Dispatches until that attempt is over, whatever came of it. */
    private PostResult awaitAttempt(String id, int number) {
        worker.dispatchUntil(() -> {
            StoredPost post = worker.outbox.find(id).orElseThrow();
            return post.attempts() >= number && post.result().state() != SENDING;
        });
        return worker.result(id);
    }

    /** Lets the shared hold and the post's own wait pass. */
    private void passWaits() {
        pool.clock.advancePast(pool.number(Key.BACKOFF_POST, "until_ms"));
        advancePastAll(pool, Key.TURNS);
    }
}
