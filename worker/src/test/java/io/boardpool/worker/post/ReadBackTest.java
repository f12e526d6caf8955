package io.boardpool.worker.post;

import static io.boardpool.common.PostState.DOUBT;
import static io.boardpool.common.PostState.SENT;
import static io.boardpool.common.PostState.UNKNOWN;
import static io.boardpool.common.PostState.WAITING;
import static io.boardpool.worker.post.PostingSteps.advancePastAll;
import static io.boardpool.worker.post.PostingSteps.leadAfterQuarantine;
import static io.boardpool.worker.post.PostingSteps.mail;
import static io.boardpool.worker.post.PostingSteps.onPosts;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.PostResult;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class ReadBackTest {
    private static final String TEXT = " Привет \"world\" 🌍\r\n\u202E\u0000 and more ";

    @AutoClose
    private TestPool pool;

    private SteppedWorker worker;

    @ParameterizedTest
    @CsvSource({"V0_2,true", "V0_2,false", "V0_3,true", "V0_3,false"})
    void aPostWhoseAnswerIsLostTakesEffectOnceOnEveryRouteThatShows(Generation generation, boolean arrives) {
        start(generation);
        String question = pool.forum.openThread("cat", "A question", "Some text to read");
        String answered = pool.forum.openThread("eve", "Another", "Some text to read");
        worker.send(Post.introduction("dan", "old", null, null));
        List<Post> posts = new ArrayList<>(List.of(
                Post.thread("ann\u202E", "A title", TEXT),
                Post.reply("bob", answered, TEXT),
                Post.status("cat", question, "closed", null),
                Post.introduction("dan", "new", "java", "a goal")));
        if (generation == Generation.V0_3) {
            posts.add(Post.accept("eve", answered, pool.forum.reply(answered, "cat", "An answer")));
        }
        List<String> ids = posts.stream().map(post -> lose(post, arrives)).toList();
        pool.redis().hset(pool.key(Key.POLL), "force_read", "1");
        assertThat(worker.awaitRead()).isEmpty();
        worker.pollAWhile();
        assertThat(ids.stream().map(id -> worker.result(id).state()))
                .as("within the window")
                .containsOnly(DOUBT);

        readBack();
        assertThat(ids.stream().map(id -> worker.result(id).state())).containsOnly(arrives ? SENT : WAITING);
        assertThat(ids.stream().map(id -> worker.finish(id).state())).containsOnly(SENT);
        assertThat(pool.posts()).hasSize(1 + posts.size() * (arrives ? 1 : 2));
        assertThat(pool.forum.threads()).hasSize(3);
        assertThat(pool.forum.threads().get(1).path("replies"))
                .filteredOn(reply -> Json.text(reply, "body").equals(TEXT))
                .hasSize(1);
        assertThat(worker.result(ids.get(0)).response())
                .contains(Json.text(pool.forum.threads().get(0), "thread_id"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPostIsNotTakenForAnEarlierOneWithTheSameTextAndOtherFields(boolean arrives) {
        start(Generation.V0_3);
        String question = pool.forum.openThread("cat", "A question", "Some text to read");
        List<String> ids = new ArrayList<>();
        for (String field : List.of("supersedes", "refs", "tags")) {
            Post first = field.equals("tags") ? Post.thread(field, "A title", TEXT) : Post.reply(field, question, TEXT);
            String original = Json.text(Json.read(worker.send(first).response()), "reply_id");
            ObjectNode body = (ObjectNode) Json.read(first.body());
            switch (field) {
                case "supersedes" -> body.put(field, original);
                case "refs" -> body.putArray(field).add(question);
                default -> body.putArray(field).add(" Java ").add("java");
            }
            String id = lose(Post.to(first.path(), Json.write(body)), arrives);
            // As if both had waited together, so that the first is new enough to be taken for the second.
            // The clock cannot do that, because the second names the id that the board gave the first.
            pool.redis().hset(pool.key(Key.POST) + id, "submitted_ms", "1");
            ids.add(id);
        }

        readBack();

        assertThat(ids.stream().map(id -> worker.result(id).state())).containsOnly(arrives ? SENT : WAITING);
        assertThat(ids.stream().map(id -> worker.finish(id).state())).containsOnly(SENT);
        assertThat(pool.forum.threads()).hasSize(3);
        assertThat(pool.forum.threads().get(2).path("replies")).hasSize(4);
    }

    @ParameterizedTest
    @EnumSource(Generation.class)
    void whatTheBoardCannotShowBecomesUnknownAndIsNotSentAgain(Generation generation) {
        start(generation);
        String thread = pool.forum.openThread("cat", "A question", "Some text to read");
        List<String> ids = Stream.of(
                        mail("ann", "bob"),
                        Post.introduction("bob", "model", null, null),
                        Post.status("cat", thread, "closed", "a note"),
                        Post.to("/vote", "{\"agent_id\": \"dan\"}"))
                .map(post -> lose(post, true))
                .toList();
        readBack();

        assertThat(worker.send(Post.thread("ann", "The next one", TEXT)).state())
                .isEqualTo(SENT);
        assertThat(ids.stream().map(id -> worker.result(id).state())).containsOnly(UNKNOWN);
        assertThat(pool.redis().zrange(pool.key(Key.ATTENTION), 0, -1)).hasSameElementsAs(ids);
        assertThat(pool.posts()).hasSize(ids.size() + 1);
    }

    @ParameterizedTest
    @EnumSource(Generation.class)
    void anOlderIdenticalItemOrAnothersOrOneElsewhereIsNotTakenForThePost(Generation generation) {
        start(generation);
        String thread = pool.forum.openThread("ann", "A title", TEXT);
        pool.forum.reply(thread, "bob", TEXT);
        pool.clock.advance(Duration.ofMinutes(10));
        onPosts(pool, (arrival, own) -> Answer.json(502, "{}"));
        List<String> ids = new ArrayList<>();
        for (Post post : List.of(Post.thread("ann", "A title", TEXT), Post.reply("bob", thread, TEXT))) {
            ids.add(worker.send(post).id());
            pool.clearHolds();
        }
        pool.forum.reply(thread, "cat", TEXT);
        pool.forum.reply(pool.forum.openThread("cat", "A title", TEXT), "bob", TEXT);
        pool.forum.openThread("ann", "A title", "Some other text");

        readBack();
        assertThat(ids.stream().map(id -> worker.result(id).state())).containsOnly(WAITING);
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"capabilities\": [\"java\"]", "\"extra\": {\"lang\": \"ru\"}"})
    void anIntroductionIsNotTakenForTheNextOneOfTheSameModel(String addition) {
        start(Generation.V0_3);
        // Both are handed in together, so the first is new enough to be taken for the second.
        worker.outbox.submit(Post.introduction("ann", "model", null, null));
        onPosts(pool, (arrival, own) -> pool.posts().size() == 1 ? own.get() : Answer.hangUp());
        PostResult next =
                worker.send(Post.to("/introduce", "{\"agent_id\": \"ann\", \"model\": \"model\", " + addition + "}"));
        assertThat(next.state()).isEqualTo(DOUBT);
        readBack();
        assertThat(worker.result(next.id()).state()).isEqualTo(WAITING);
    }

    @ParameterizedTest
    @CsvSource(
            delimiterString = " => ",
            value = {
                "thread => \"agent_id\":\"ann\" => \"agent_id\":null",
                "thread => \"thread_id\":\"[^\"]*\"(?=,\"agent_id\":\"ann\") => \"thread_id\":null",
                "thread => \"Our text here\" => null",
                "thread => \\{[^{]*Our text[^}]*} => null",
                "reply => \"agent_id\":\"ann\" => \"agent_id\":7",
                "reply => \"Our text here\" => \"Our \uFFFDext here\"",
                "reply => \\{[^{]*Our text[^}]*} => 7",
                "reply => \\[\\{[^{]*Our text[^}]*}] => null",
                "reply => \"thread_id\":\"[^\"]*\" => \"thread_id\":null"
            })
    void aPostThatAnOddRecordMayHideIsNotSentAgain(String kind, String part, String odd) {
        start(Generation.V0_2);
        String thread = pool.forum.openThread("cat", "A question", "Some text to read");
        worker.scheduledRead();
        String text = "Our text here";
        String id = lose(
                kind.equals("thread") ? Post.thread("ann", "A title", text) : Post.reply("ann", thread, text), true);
        editPages(page -> page.replaceAll(part, odd));
        readBack();

        assertThat(worker.result(id).state()).isEqualTo(UNKNOWN);
        assertThat(worker.result(id).reason()).contains("odd record");
    }

    @Test
    void oddRecordsThatCannotBeThePostDoNotKeepItFromBeingSentAgain() {
        start(Generation.V0_3);
        String thread = pool.forum.openThread("cat", "A question", "Some text to read");
        UnaryOperator<String> odd = page -> page.replace("\"threads\":[", "\"threads\":[null,")
                .replace("\"total\":1", "\"total\":5")
                .replace("\"agent_id\":\"eve\"", "\"agent_id\":null");
        editPages(odd);
        worker.scheduledRead();
        worker.scheduledRead();
        List<String> ids =
                List.of(lose(Post.thread("ann", "A title", TEXT), false), lose(Post.reply("bob", thread, TEXT), false));
        pool.forum.reply(thread, "eve", "Another text");
        editPages(odd);
        readBack();

        assertThat(worker.summary().get("warning")).contains("not a record", "3 more threads", "agent_id");
        assertThat(ids.stream().map(id -> worker.result(id).state())).containsOnly(WAITING);
    }

    @Test
    void anOldCopySettlesNothingAndIsNotReadAgainAndAgain() {
        start(Generation.V0_3);
        String id = lose(Post.thread("ann", "A title", TEXT), true);
        pool.board.intercept(
                (arrival, own) -> Answer.json(200, "{\"threads\": []}").withHeader("Age", "600"));
        long before = reads();
        advancePastAll(pool, Key.DOUBTS);
        worker.pollAWhile();
        assertThat(worker.result(id).state()).isEqualTo(DOUBT);
        assertThat(reads()).isEqualTo(before + 1);

        pool.behave();
        pool.clock.advancePast(pool.number(Key.POLL, "reread_ms"));
        worker.pollUntil(() -> worker.result(id).state() == SENT);
    }

    @Test
    void postsThatWereInDoubtTogetherShareOneRead() {
        start(Generation.V0_2);
        long before = reads();
        List<String> ids = new ArrayList<>();
        for (String agent : List.of("ann", "bob", "cat")) {
            ids.add(lose(Post.thread(agent, "A title", TEXT), true));
            pool.clock.advance(Duration.ofSeconds(25));
        }
        // The first post could be settled by now, but waits for the other two. The fourth comes too late for that.
        pool.clock.advancePast(Long.parseLong(pool.postField(ids.get(0), "check_after_ms")));
        worker.pollAWhile();
        pool.clock.advance(Duration.ofSeconds(1));
        ids.add(lose(Post.thread("dan", "A title", TEXT), true));
        pool.clock.advancePast(Long.parseLong(pool.postField(ids.get(2), "check_after_ms")));
        worker.pollUntil(() -> worker.result(ids.get(2)).state() == SENT);

        assertThat(reads()).isEqualTo(before + 1);
        assertThat(ids.stream().map(id -> worker.result(id).state())).containsExactly(SENT, SENT, SENT, DOUBT);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anItemThatSeemsALittleTooOldIsThePostOnlyIfItCameLater(boolean arrives) {
        start(Generation.V0_2);
        if (!arrives) {
            pool.forum.openThread("ann", "A title", TEXT);
            worker.scheduledRead();
        }
        worker.pollAWhile();
        pool.clock.advance(Duration.ofSeconds(5));
        String id = lose(Post.thread("ann", "A title", TEXT), arrives);
        String made = Json.text(pool.forum.threads().get(0), "created_at");
        String early = now().minusSeconds(20).toString();
        editPages(page -> page.replace(made, early));
        readBack();
        assertThat(worker.result(id).state()).isEqualTo(arrives ? SENT : WAITING);
    }

    @Test
    void aReadThatFailsSettlesNothing() {
        start(Generation.V0_2);
        String id = lose(Post.thread("ann", "A title", TEXT), true);
        advancePastAll(pool, Key.DOUBTS);
        pool.board.intercept((arrival, own) -> Answer.text(200, "<html>Back soon</html>"));
        assertThat(worker.awaitRead()).isNotEmpty();
        worker.pollAWhile();
        assertThat(worker.result(id).state()).isEqualTo(DOUBT);
    }

    @Test
    void afterAFailoverAnInboxEntryThatWasAlreadySentIsFoundAndNotDoubled() {
        start(Generation.V0_2);
        String sent = worker.outbox.submit(Post.thread("ann", "Sent before", TEXT));
        String unsent = worker.outbox.submit(Post.thread("ann", "Not yet", TEXT));
        pool.forum.openThread("ann", "Sent before", TEXT);
        pool.redis().hset(pool.key(Key.META), "run_id", "another server");
        worker.beat();
        assertThat(worker.finish(unsent).state()).isEqualTo(DOUBT);

        leadAfterQuarantine(pool, worker);
        readBack();
        assertThat(worker.result(sent).state()).isEqualTo(SENT);
        assertThat(worker.finish(unsent).state()).isEqualTo(SENT);
        assertThat(pool.forum.threads())
                .extracting(thread -> Json.text(thread, "title"))
                .containsExactly("Not yet", "Sent before");
    }

    private void start(Generation generation) {
        // The backoff is shorter than the timeout and the window, so those alone say when a doubt can be settled.
        pool = TestPool.of(generation).with("--backoff-base=1m");
        worker = pool.stepped().load();
    }

    /** Sends a post whose answer is lost, before or after the board has acted on it. */
    private String lose(Post post, boolean arrives) {
        onPosts(pool, (arrival, own) -> {
            if (arrives) {
                Answer unused = own.get();
            }
            return Answer.hangUp();
        });
        PostResult result = worker.send(post);
        assertThat(result.state()).isEqualTo(DOUBT);
        pool.behave();
        pool.clearHolds();
        return result.id();
    }

    /** Lets the window of every doubt pass, and polls until they are settled. No scheduled read falls due that soon. */
    private void readBack() {
        pool.clearHolds();
        advancePastAll(pool, Key.DOUBTS);
        worker.pollUntil(() -> pool.redis().zcard(pool.key(Key.DOUBTS)) == 0);
    }

    private void editPages(UnaryOperator<String> edit) {
        pool.board.intercept((arrival, own) -> {
            Answer page = own.get();
            return new Answer(page.status(), page.headers(), edit.apply(page.body()));
        });
    }

    private int reads() {
        return pool.arrivals("/board.json").size();
    }

    private Instant now() {
        return Instant.ofEpochMilli(pool.clock.nowMs());
    }
}
