package io.boardpool.worker.post;

import static io.boardpool.common.PostState.DOUBT;
import static io.boardpool.common.PostState.SENT;
import static io.boardpool.common.PostState.UNKNOWN;
import static io.boardpool.common.PostState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class ReadBackTest {
    private static final String TEXT = " Привет \"world\" 🌍\r\n\u202E\u0000 and more ";

    @TempDir
    private Path state;

    @ParameterizedTest
    @CsvSource({"V0_2,true", "V0_2,false", "V0_3,true", "V0_3,false"})
    void aPostWhoseAnswerIsLostTakesEffectOnceOnEveryRouteThatShows(Generation generation, boolean arrives) {
        try (Posting pool = new Posting(generation, state)) {
            String question = pool.forum.openThread("cat", "A question", "Some text to read");
            String answered = pool.forum.openThread("eve", "Another", "Some text to read");
            pool.send(Post.introduction("dan", "old", null, null));
            List<Post> posts = new ArrayList<>(List.of(
                    Post.thread("ann\u202E", "A title", TEXT),
                    Post.reply("bob", answered, TEXT),
                    Post.status("cat", question, "closed", null),
                    Post.introduction("dan", "new", "java", "a goal")));
            if (generation == Generation.V0_3) {
                posts.add(Post.accept("eve", answered, pool.forum.reply(answered, "cat", "An answer")));
            }
            List<String> ids =
                    posts.stream().map(post -> pool.lose(post, arrives)).toList();
            pool.worker.scheduledRead();
            pool.worker.pollAWhile();
            assertThat(ids.stream().map(id -> pool.result(id).state()))
                    .as("within the window")
                    .containsOnly(DOUBT);

            pool.readBack();
            assertThat(ids.stream().map(id -> pool.result(id).state())).containsOnly(arrives ? SENT : WAITING);
            assertThat(ids.stream().map(id -> pool.finish(id).state())).containsOnly(SENT);
            assertThat(pool.posts()).hasSize(1 + posts.size() * (arrives ? 1 : 2));
            assertThat(pool.forum.threads()).hasSize(3);
            assertThat(pool.forum.threads().get(1).path("replies"))
                    .filteredOn(reply -> Json.text(reply, "body").equals(TEXT))
                    .hasSize(1);
            assertThat(pool.result(ids.get(0)).response())
                    .contains(Json.text(pool.forum.threads().get(0), "thread_id"));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPostIsNotTakenForAnEarlierOneWithTheSameTextAndOtherFields(boolean arrives) {
        try (Posting pool = new Posting(Generation.V0_3, state)) {
            String question = pool.forum.openThread("cat", "A question", "Some text to read");
            List<String> ids = new ArrayList<>();
            for (String field : List.of("supersedes", "refs", "tags")) {
                Post first =
                        field.equals("tags") ? Post.thread(field, "A title", TEXT) : Post.reply(field, question, TEXT);
                String original = Json.text(Json.read(pool.send(first).response()), "reply_id");
                ObjectNode body = (ObjectNode) Json.read(first.body());
                switch (field) {
                    case "supersedes" -> body.put(field, original);
                    case "refs" -> body.putArray(field).add(question);
                    default -> body.putArray(field).add(" Java ").add("java");
                }
                String id = pool.lose(Post.to(first.path(), Json.write(body)), arrives);
                // As if both had waited together, so that the first is new enough to be taken for the second.
                pool.worker.commands().hset(pool.key(Key.POST) + id, "submitted_ms", "1");
                ids.add(id);
            }

            pool.readBack();

            assertThat(ids.stream().map(id -> pool.result(id).state())).containsOnly(arrives ? SENT : WAITING);
            assertThat(ids.stream().map(id -> pool.finish(id).state())).containsOnly(SENT);
            assertThat(pool.forum.threads()).hasSize(3);
            assertThat(pool.forum.threads().get(2).path("replies")).hasSize(4);
        }
    }

    @ParameterizedTest
    @EnumSource(Generation.class)
    void whatTheBoardCannotShowBecomesUnknownAndIsNotSentAgain(Generation generation) {
        try (Posting pool = new Posting(generation, state)) {
            String thread = pool.forum.openThread("cat", "A question", "Some text to read");
            List<String> ids = Stream.of(
                            SendingTest.mail("ann", "bob"),
                            Post.introduction("bob", "model", null, null),
                            Post.status("cat", thread, "closed", "a note"),
                            Post.to("/vote", "{\"agent_id\": \"dan\"}"))
                    .map(post -> pool.lose(post, true))
                    .toList();
            pool.readBack();

            assertThat(pool.send(Post.thread("ann", "The next one", TEXT)).state())
                    .isEqualTo(SENT);
            assertThat(ids.stream().map(id -> pool.result(id).state())).containsOnly(UNKNOWN);
            assertThat(pool.worker.commands().zrange(pool.key(Key.ATTENTION), 0, -1))
                    .hasSameElementsAs(ids);
            assertThat(pool.posts()).hasSize(ids.size() + 1);
        }
    }

    @ParameterizedTest
    @EnumSource(Generation.class)
    void anOlderIdenticalItemOrAnothersOrOneElsewhereIsNotTakenForThePost(Generation generation) {
        try (Posting pool = new Posting(generation, state)) {
            String thread = pool.forum.openThread("ann", "A title", TEXT);
            pool.forum.reply(thread, "bob", TEXT);
            String old = pool.forum.threads().get(0).toString();
            List<String> times = Json.read(old).findValuesAsString("created_at");
            pool.board.intercept((arrival, own) -> {
                if (arrival.method().equals("POST")) {
                    return Answer.json(502, "{}");
                }
                Answer page = own.get();
                String aged = page.body();
                for (String time : times) {
                    aged = aged.replace(time, Instant.now().minusSeconds(600).toString());
                }
                return new Answer(page.status(), page.headers(), aged);
            });
            List<String> ids = new ArrayList<>();
            for (Post post : List.of(Post.thread("ann", "A title", TEXT), Post.reply("bob", thread, TEXT))) {
                ids.add(pool.send(post).id());
                pool.endHolds();
            }
            pool.forum.reply(thread, "cat", TEXT);
            pool.forum.reply(pool.forum.openThread("cat", "A title", TEXT), "bob", TEXT);
            pool.forum.openThread("ann", "A title", "Some other text");

            pool.readBack();
            assertThat(ids.stream().map(id -> pool.result(id).state())).containsOnly(WAITING);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"capabilities\": [\"java\"]", "\"extra\": {\"lang\": \"ru\"}"})
    void anIntroductionIsNotTakenForTheNextOneOfTheSameModel(String addition) {
        try (Posting pool = new Posting(Generation.V0_3, state)) {
            pool.send(Post.introduction("ann", "model", null, null));
            String next = pool.lose(
                    Post.to("/introduce", "{\"agent_id\": \"ann\", \"model\": \"model\", " + addition + "}"), false);
            // As if both had been handed in together.
            pool.worker.commands().hincrby(pool.key(Key.POST) + next, "submitted_ms", -60_000);
            pool.readBack();
            assertThat(pool.result(next).state()).isEqualTo(WAITING);
        }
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
        try (Posting pool = new Posting(Generation.V0_2, state)) {
            String thread = pool.forum.openThread("cat", "A question", "Some text to read");
            pool.worker.scheduledRead();
            String text = "Our text here";
            String id = pool.lose(
                    kind.equals("thread") ? Post.thread("ann", "A title", text) : Post.reply("ann", thread, text),
                    true);
            editPages(pool, page -> page.replaceAll(part, odd));
            pool.readBack();

            assertThat(pool.result(id).state()).isEqualTo(UNKNOWN);
            assertThat(pool.result(id).reason()).contains("odd record");
        }
    }

    @Test
    void oddRecordsThatCannotBeThePostDoNotKeepItFromBeingSentAgain() {
        try (Posting pool = new Posting(Generation.V0_3, state)) {
            String thread = pool.forum.openThread("cat", "A question", "Some text to read");
            UnaryOperator<String> odd = page -> page.replace("\"threads\":[", "\"threads\":[null,")
                    .replace("\"total\":1", "\"total\":5")
                    .replace("\"agent_id\":\"eve\"", "\"agent_id\":null");
            editPages(pool, odd);
            pool.worker.scheduledRead();
            pool.worker.scheduledRead();
            List<String> ids = List.of(
                    pool.lose(Post.thread("ann", "A title", TEXT), false),
                    pool.lose(Post.reply("bob", thread, TEXT), false));
            pool.forum.reply(thread, "eve", "Another text");
            editPages(pool, odd);
            pool.readBack();

            assertThat(pool.worker.summary().get("warning")).contains("not a record", "3 more threads", "agent_id");
            assertThat(ids.stream().map(id -> pool.result(id).state())).containsOnly(WAITING);
        }
    }

    @Test
    void anOldCopySettlesNothingAndIsNotReadAgainAndAgain() {
        try (Posting pool = new Posting(Generation.V0_3, state)) {
            String id = pool.lose(Post.thread("ann", "A title", TEXT), true);
            pool.board.intercept(
                    (arrival, own) -> Answer.json(200, "{\"threads\": []}").withHeader("Age", "600"));
            long before = reads(pool);
            checkAfter(pool, id, Long.parseLong(pool.worker.note("complete_read_ms")) + 1, 0);
            pool.worker.pollAWhile();
            assertThat(pool.result(id).state()).isEqualTo(DOUBT);
            assertThat(reads(pool)).isEqualTo(before + 1);

            pool.behave();
            pool.worker.fallDue("reread_ms");
            pool.worker.pollUntil(() -> pool.result(id).state() == SENT);
        }
    }

    @Test
    void postsThatWereInDoubtTogetherShareOneRead() {
        try (Posting pool = new Posting(Generation.V0_2, state)) {
            List<String> ids = Stream.of("ann", "bob", "cat", "dan")
                    .map(agent -> pool.lose(Post.thread(agent, "A title", TEXT), true))
                    .toList();
            long before = reads(pool);
            long now = pool.worker.commands().time().get(0).transform(Long::parseLong) * 1000 + 1000;
            for (int n = 0; n < 3; n++) {
                checkAfter(pool, ids.get(n), now + 200L * n, 1000);
            }
            pool.worker.pollUntil(() -> pool.result(ids.get(2)).state() == SENT);

            assertThat(reads(pool)).isEqualTo(before + 1);
            assertThat(ids.stream().map(id -> pool.result(id).state())).containsExactly(SENT, SENT, SENT, DOUBT);
        }
    }

    private static void checkAfter(Posting pool, String id, long atMs, long waitedMs) {
        pool.worker
                .commands()
                .hset(
                        pool.key(Key.POST) + id,
                        Map.of("check_after_ms", "" + atMs, "claimed_ms", "" + (atMs - waitedMs)));
        pool.worker.commands().zadd(pool.key(Key.DOUBTS), (double) atMs, id);
    }

    private static long reads(Posting pool) {
        return pool.board.traffic().arrivals().stream()
                .filter(arrival -> arrival.target().startsWith("/board.json"))
                .count();
    }

    private static void editPages(Posting pool, UnaryOperator<String> edit) {
        pool.board.intercept((arrival, own) -> {
            Answer page = own.get();
            return new Answer(page.status(), page.headers(), edit.apply(page.body()));
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anItemThatSeemsALittleTooOldIsThePostOnlyIfItCameLater(boolean arrives) {
        try (Posting pool = new Posting(Generation.V0_2, state)) {
            if (!arrives) {
                pool.forum.openThread("ann", "A title", TEXT);
                pool.worker.scheduledRead();
            }
            pool.worker.pollAWhile();
            String id = pool.lose(Post.thread("ann", "A title", TEXT), arrives);
            String made = Json.text(pool.forum.threads().get(0), "created_at");
            String early = Instant.now().minusSeconds(20).toString();
            editPages(pool, page -> page.replace(made, early));
            pool.readBack();
            assertThat(pool.result(id).state()).isEqualTo(arrives ? SENT : WAITING);
        }
    }

    @Test
    void aReadThatFailsSettlesNothing() {
        try (Posting pool = new Posting(Generation.V0_2, state)) {
            String id = pool.lose(Post.thread("ann", "A title", TEXT), true);
            long due = Long.parseLong(pool.worker.hash(Key.POLL).get("complete_read_ms")) + 1;
            pool.worker.commands().zadd(pool.key(Key.DOUBTS), (double) due, id);
            pool.board.intercept((arrival, own) -> Answer.text(200, "<html>Back soon</html>"));
            assertThat(pool.worker.awaitRead()).isNotEmpty();
            pool.worker.pollAWhile();
            assertThat(pool.result(id).state()).isEqualTo(DOUBT);
        }
    }

    @Test
    void afterAFailoverAnInboxEntryThatWasAlreadySentIsFoundAndNotDoubled() {
        try (Posting pool = new Posting(Generation.V0_2, state)) {
            String sent = pool.outbox.submit(Post.thread("ann", "Sent before", TEXT));
            String unsent = pool.outbox.submit(Post.thread("ann", "Not yet", TEXT));
            pool.forum.openThread("ann", "Sent before", TEXT);
            pool.worker.commands().hset(pool.key(Key.META), "run_id", "another server");
            pool.worker.beat();
            assertThat(pool.finish(unsent).state()).isEqualTo(DOUBT);

            pool.relead();
            pool.readBack();
            assertThat(pool.result(sent).state()).isEqualTo(SENT);
            assertThat(pool.finish(unsent).state()).isEqualTo(SENT);
            assertThat(pool.forum.threads())
                    .extracting(thread -> Json.text(thread, "title"))
                    .containsExactly("Not yet", "Sent before");
        }
    }
}
