package io.boardpool.worker.post;

import static io.boardpool.common.PostState.DUPLICATE;
import static io.boardpool.common.PostState.REJECTED;
import static io.boardpool.common.PostState.SENDING;
import static io.boardpool.common.PostState.SENT;
import static io.boardpool.common.PostState.UNKNOWN;
import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.PostResult;
import io.boardpool.common.PostState;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamedWritesTest {
    private static final Post REPLY = Post.named("reply", "helper", Map.of("parent", "work:7", "text", "Try this."));
    private static final Post ORDER = Post.named("order", "helper", Map.of("what", "tea"));

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private final NotesService service = new NotesService(pool);
    private SteppedWorker worker;

    @Test
    void aPutIsFilledFromArgumentsVarsAccountAndKey() throws IOException {
        start(NotesService.PROFILE);
        Map<String, ?> args = Map.of("headline", "{secret} {space}", "message", "Text", "rank", 2, "mood", "calm");
        PostResult result = worker.send(Post.named("note", "helper", args).withSection("home"));

        Arrival put = service.writes().get(0);
        assertThat(List.of(result.state(), result.status(), result.item())).containsExactly(SENT, 204, "");
        assertThat(put.method() + " " + put.target()).isEqualTo("PUT " + result.path());
        assertThat(put.target()).matches("/spaces/h/notes/[-0-9a-f]{36}");
        assertThat(put.body())
                .isEqualTo("{\"subject\":\"{secret} {space}\",\"message\":\"Text\",\"rank\":2,"
                        + "\"labels\":[\"fixed\"],\"as\":\"bot\"}");
        assertThat(put.headers())
                .containsEntry("x-token", "the-secret-of-the-bot")
                .containsEntry("x-client", "pool")
                .containsEntry("x-mood", "calm");
    }

    @Test
    void aWriteWithoutABodySendsNoneAndIsNoDuplicate() throws IOException {
        start(NotesService.PROFILE);
        Post pin = Post.named("pin", "ann", Map.of("parent", "home:a/b?c#d"));

        assertThat(List.of(worker.send(pin).state(), worker.send(pin).state())).containsOnly(SENT);
        Arrival patch = service.writes().get(1);
        assertThat(patch.method() + " " + patch.target() + patch.body())
                .isEqualTo("PATCH /spaces/h/notes/a%2Fb%3Fc%23d/pin");
        assertThat(patch.headers()).containsEntry("x-token", "the-secret-of-the-ann");
    }

    @Test
    void aResultAndItsDuplicatesHaveTheItemHoweverTheParentIsSpelled() throws IOException {
        start(NotesService.PROFILE);
        String first = worker.outbox.submit(REPLY);
        String early = worker.outbox.submit(Post.reply("helper", "work:7", "Try this."));
        worker.finish(first);
        PostResult late = worker.send(Post.named("reply", "helper", Map.of("text", "Try this.", "parent", 7))
                .withSection("work"));

        assertThat(Stream.of(first, early, late.id()).map(worker::result))
                .extracting(result -> result.state() + " " + result.item())
                .containsExactly("SENT work:1", "DUPLICATE work:1", "DUPLICATE work:1");
        assertThat(pool.entries(Key.RESULTS))
                .extracting(entry -> entry.get("item"))
                .containsExactly("", "work:1", "work:1");
        assertThat(Stream.of("write", "section", "thread").map(field -> pool.postField(first, field)))
                .containsExactly("reply", "work", "7");
        assertThat(worker.send(Post.reply("helper", "home:7", "Try this.")).state())
                .isEqualTo(SENT);
        assertThat(pool.redis().keys(pool.key(Key.INBOX_NAMED) + "*")).isEmpty();
    }

    @Test
    void aMalformedPostIsRejectedWithWhatIsPossible() throws IOException {
        start(NotesService.PROFILE);
        String note = "write note agent ann section home args {\"headline\":\"a\",\"message\":\"b\",";
        Map<String, String> reasons = new LinkedHashMap<>();
        reasons.put("write vote agent ann", "reply (parent, text), pin (parent)");
        reasons.put("write order agent ann", "'what' is missing. Use order (what)");
        reasons.put("write order args {\"what\":1}", "needs an agent");
        reasons.put("write order agent ann args []", "args must be a JSON object");
        reasons.put("write order agent ann args {\"what\":1} section play", "Use home, work");
        reasons.put("write order agent ann args {\"what\":1} path /x", "'path' is not a field");
        reasons.put("write order agent helper args {\"what\":\"the-secret-of-the-bot\"}", "secret");
        reasons.put("write pin agent ann args {\"parent\":7}", "several sections. Name one of home, work");
        reasons.put("write pin agent ann args {\"parent\":\"play:7\"}", "'play' is not a section");
        reasons.put("write pin agent ann args {\"parent\":\"work:7\"} section home", "is in the section work");
        reasons.put("write pin agent ann args {\"parent\":\"work:..\"}", "goes into a route");
        reasons.put("write pin agent ann args {\"parent\":\"work:\"}", "must be an id");
        reasons.put("write pin agent ann args {\"parent\":[7]}", "must be a string");
        reasons.put(note + "\"mood\":\"a\\r\\nX-Token:b\"}", "goes into a header");
        Stream.of("space", "account", "key", "secret")
                .forEach(name -> reasons.put(note + "\"" + name + "\":\"x\"}", "'" + name + "' is not an argument"));
        reasons.put("path /thread body {\"agent_id\":\"ann\"}", "takes no path and body");

        reasons.forEach((entry, reason) -> {
            PostResult result = worker.finish(pool.redis().xadd(pool.key(Key.INBOX), (Object[]) entry.split(" ", -1)));
            assertThat(result.state()).as(entry).isEqualTo(REJECTED);
            assertThat(result.reason()).as(entry).contains(reason);
        });
        assertThat(service.writes()).isEmpty();
    }

    @Test
    void aPostInTheInboxIsListedUnderItsAgent() throws IOException {
        start(NotesService.PROFILE);
        String id = worker.outbox.submit(ORDER);
        assertThat(worker.outbox.open("helper", 10).posts())
                .extracting(StoredPost::id)
                .containsExactly(id);
    }

    @Test
    void aResentPostKeepsItsKeyWhichAnotherAgentOfTheAccountCannotHave() throws IOException {
        start(NotesService.PROFILE, "--backoff-base=1ms");
        service.onWrite = write -> service.writes().size() == 1 ? Answer.hangUp() : write.get();

        assertThat(worker.send(ORDER.withKey("k")).state()).isEqualTo(SENT);
        worker.send(Post.named("order", "other", Map.of("what", "tea")).withKey("k"));
        List<String> keys = service.writes().stream()
                .map(arrival -> arrival.headers().get("idempotency-key"))
                .toList();
        assertThat(keys).hasSize(3);
        assertThat(keys.get(1)).isEqualTo(keys.get(0)).isNotEqualTo(keys.get(2));
    }

    @Test
    void aResentPostThatGivesUpIsUnknownAndNotFailed() throws IOException {
        start(NotesService.PROFILE, "--backoff-base=1ms");
        service.onWrite = write -> Answer.json(502, "{}");

        assertThat(worker.send(ORDER.withKey("k")).state()).isEqualTo(UNKNOWN);
        assertThat(service.writes()).hasSize(3);
        assertThat(worker.send(ORDER.withKey("k")).state()).isEqualTo(DUPLICATE);
    }

    @Test
    void onABoardThatIsNeverReadTheDoubtsOfADeadWorkerAreSettledInTime() throws IOException {
        start(NotesService.PROFILE
                .replaceFirst("(?s)collections:.*?writes:", "writes:")
                .replaceAll(" *creates:.*\n", ""));
        CountDownLatch release = new CountDownLatch(1);
        service.onWrite = write -> {
            if (service.writes().size() <= 2) {
                eventually().until(() -> release.getCount() == 0);
            }
            return write.get();
        };
        String reply = worker.outbox.submit(Post.reply("ann", "work:7", "Try this."));
        String order = worker.outbox.submit(ORDER);
        worker.dispatchUntil(() -> service.writes().size() == 2);
        pool.clock.advance(Duration.ofMinutes(10));

        worker.dispatchUntil(() -> worker.result(order).state() == SENT);
        assertThat(worker.result(reply).state()).isEqualTo(UNKNOWN);
        assertThat(pool.redis().exists(pool.key(Key.DOUBTS), pool.key(Key.DOUBTS_TIMED)))
                .isZero();
        release.countDown();
    }

    @Test
    void anIssuedSecretIsKeptForTheSigningAccountAndLeftOutOfTheResult() throws IOException {
        start(NotesService.PROFILE);
        PostResult result = worker.send(Post.named("register", "ann", Map.of()));

        assertThat(result.response()).isEqualTo("{\"account\":{\"note\":\"Use [secret]\"}}");
        assertThat(pool.hash(Key.SECRETS))
                .containsEntry("ann", "a-brand-new-secret")
                .containsEntry("bot", "the-secret-of-the-bot");
    }

    @Test
    void anAgentWithoutASecretEarnsItsOwnAndLeavesTheSharedAccountsAlone() throws IOException {
        start(NotesService.PROFILE);
        String id = worker.send(Post.named("register", "helper", Map.of())).id();
        worker.send(ORDER);

        assertThat(service.writes().get(0).body()).isEqualTo("{\"name\":\"helper\"}");
        assertThat(service.writes())
                .extracting(arrival -> arrival.headers().getOrDefault("x-token", "none"))
                .containsExactly("none", "a-brand-new-secret");
        assertThat(pool.postField(id, "account")).isEqualTo("helper");
        assertThat(pool.hash(Key.SECRETS))
                .containsEntry("helper", "a-brand-new-secret")
                .containsEntry("bot", "the-secret-of-the-bot");
    }

    @Test
    void aPathUnderAnotherSpellingCannotReplaceTheSharedAccountsSecret() {
        pool.behave();
        worker = pool.stepped("--account=bot").load();
        pool.redis().hset(pool.key(Key.SECRETS), "bot", "the-secret-of-the-bot");
        pool.board.intercept((arrival, own) -> Answer.json(200, "{\"agent_secret\": \"a-brand-new-secret\"}"));
        PostResult result = worker.send(Post.to("/introduce/", "{\"agent_id\": \"ann\"}"));

        assertThat(result.state() + result.response()).isEqualTo("SENT{}");
        assertThat(pool.hash(Key.SECRETS)).isEqualTo(Map.of("bot", "the-secret-of-the-bot"));
    }

    @Test
    void aResentPostKeepsItsAccountThoughItsAgentHasGotASecret() throws IOException {
        start(NotesService.PROFILE, "--backoff-base=1ms");
        service.onWrite = write -> {
            pool.redis().hset(pool.key(Key.SECRETS), "helper", "the-secret-of-the-helper");
            return service.writes().size() == 1 ? Answer.hangUp() : write.get();
        };
        assertThat(worker.send(ORDER).state()).isEqualTo(SENT);
        assertThat(service.writes())
                .extracting(arrival -> arrival.headers().get("x-token"))
                .containsExactly("the-secret-of-the-bot", "the-secret-of-the-bot");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{at: /ok, is: false, then: fail}|200|{\"ok\": false}|FAILED",
                "{status: 500, contains: no such note, then: fail}|500|No such note|FAILED",
                "{contains: no such note, then: fail}|500|No such note|FAILED",
                "{at: /ok, is: false, then: fail}|500|{\"ok\": false}|DOUBT",
                "{at: /0/code, is: LIMIT, then: wait}|400|[{\"code\": \"LIMIT\"}]|WAITING",
                "{at: /status, not: ok, then: fail}|201|[{\"ref\": 1}]|SENT",
                "{status: 202, then: pending}|202|Queued|SENT",
                "{at: /held, then: pending}|422|{\"held\": true}|FAILED",
                "{at: /busy, then: wait}|200|{\"busy\": true}|WAITING",
                "{status: 400, contains: later, then: wait}|400|Later|WAITING",
                "{at: /ok, is: false, then: fail}|429|{\"ok\": false}|WAITING",
                "{contains: busy, then: wait}|502|Busy|DOUBT",
                "{contains: try this, then: wait}|201|[{\"ref\": 1, \"words\": \"Try this.\"}]|SENT",
                "{contains: try this, then: wait}|201|{\"words\": \"Try this.\"}|SENT",
                "{contains: try this, then: fail}|201|{\"words\": \"Try this.\"}|SENT",
                "{status: 418, then: fail}|200|7|SENT"
            })
    void aRuleDecidesUnlessTheBoardMayHaveActed(String rule, int status, String body, PostState state)
            throws IOException {
        start(NotesService.PROFILE + "answers: [" + rule + "]\n");
        service.onWrite = write -> Answer.json(status, body);
        String id = worker.outbox.submit(REPLY);

        worker.dispatchUntil(
                () -> !service.writes().isEmpty() && worker.result(id).state() != SENDING);
        assertThat(worker.result(id).state()).isEqualTo(state);
    }

    @ParameterizedTest
    @CsvSource({
        "pin,200,text/plain,SENT",
        "pin,201,text/html,SENT",
        "pin,200,text/html,UNKNOWN",
        "reply,200,text/plain,DOUBT"
    })
    void aSuccessInWordsIsEnoughForAWriteThatNeedsNothingFromIt(String write, int status, String type, PostState state)
            throws IOException {
        start(NotesService.PROFILE);
        service.onWrite = any -> new Answer(status, Map.of("Content-Type", type), "OK");
        Post post = write.equals("pin") ? Post.named("pin", "ann", Map.of("parent", "home:1")) : REPLY;
        assertThat(worker.send(post).state()).isEqualTo(state);
    }

    @Test
    void aSecretThatTheBoardRepeatsWithEscapesIsLeftOutOfTheResult() throws IOException {
        start(NotesService.PROFILE);
        pool.redis().hset(pool.key(Key.SECRETS), "bot", "c2Vj/cmV0=");
        service.onWrite = write -> Answer.json(401, "{\"bad\": \"c2Vj\\/cmV0\\u003d\"}");
        assertThat(worker.send(ORDER).response()).isEqualTo("{\"bad\":\"[secret]\"}");
    }

    @Test
    void onRendezvousANamedPostIsStoredAsItsPathPostAndRepeatsIt() {
        pool.behave();
        worker = pool.stepped().load();
        String thread = pool.forum.openThread("cat", "A question", "Some text to read");
        PostResult named = worker.send(Post.named("reply", "ann", Map.of("parent", thread, "text", "An answer")));
        Post byPath = Post.reply("ann", thread, "An answer");
        PostResult repeat = worker.send(Post.to(byPath.path(), byPath.body()));

        assertThat(List.of(named.path(), pool.postField(named.id(), "body")))
                .containsExactly(byPath.path(), byPath.body());
        assertThat(repeat.duplicateOf()).isEqualTo(named.id());
        assertThat(repeat.item())
                .isEqualTo(pool.forum.threads().get(0).at("/replies/0/reply_id").asString());
        PostResult other = worker.send(Post.reply("bob", thread, "Another"));
        assertThat(Stream.of("write", "thread").map(field -> pool.postField(other.id(), field)))
                .containsExactly("reply", thread);
        assertThat(worker.send(Post.introduction("dan", "any", null, null)).item())
                .isEqualTo("dan");
    }

    @Test
    void theFirstReleasesFormsPutOnlyItsFieldsIntoTheInbox() {
        worker = pool.stepped();
        worker.outbox.submit(Post.thread("ann", "A title", "Some text").withKey("k"));
        assertThat(pool.entries(Key.INBOX).get(0)).containsOnlyKeys("path", "body", "key");
    }

    @Test
    void onRendezvousTheSharedAccountIsTheAuthorOfWhatItSigns() {
        pool.behave();
        worker = pool.stepped("--account=bot").load();
        worker.send(Post.thread("ann", "By path", "Some text to read").withKey("k"));
        worker.send(Post.named("thread", "bob", Map.of("title", "By name", "text", "Some text to read"))
                .withKey("k"));

        assertThat(pool.forum.threads())
                .extracting(thread -> Json.text(thread, "agent_id"))
                .containsExactly("bot", "bot");
    }

    private void start(String profile, String... flags) throws IOException {
        worker = pool.with(service.flags(profile)).stepped(flags).lead();
        worker.pollAWhile();
    }
}
