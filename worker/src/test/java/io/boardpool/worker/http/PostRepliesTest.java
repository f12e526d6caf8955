package io.boardpool.worker.http;

import static io.boardpool.testkit.Await.eventually;
import static io.boardpool.worker.http.HttpSteps.envelope;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PostRepliesTest {
    @AutoClose
    private final TestPool pool = HttpSteps.newPool();

    private RunningWorker worker;

    private HttpAnswer send(Post post) {
        return worker.post("posts?wait=30", envelope(post));
    }

    private List<String> texts(String post, String query) {
        return worker.get("posts/" + post + "/replies?" + query).each("replies", "text");
    }

    @Test
    void aCallerThatWaitsFromBeforeItsPostIsSentHearsOnlyOthers() {
        worker = pool.start();
        pool.redis().set(pool.key(Key.PAUSED), "for the test");
        String id = worker.post("posts", envelope(Post.thread("ann", "A question", "Which linter?")))
                .text("id");
        assertThat(worker.get("posts/" + id + "/replies").text("state")).isEqualTo("waiting");
        CompletableFuture<HttpAnswer> waiting = worker.getLater("posts/" + id + "/replies?wait=50");

        pool.redis().del(pool.key(Key.PAUSED));
        String thread = worker.get("posts/" + id + "?wait=30").text("item");
        send(Post.reply("ann", thread, "Anyone?"));
        pool.forum.reply(thread, "bob", "This one.");

        assertThat(waiting.join().each("replies", "text")).containsExactly("This one.");
        assertThat(waiting.join().text("thread")).isEqualTo(thread);
        String cursor = "cursor=" + waiting.join().text("cursor");
        assertThat(texts(id, cursor)).isEmpty();
        pool.forum.reply(thread, "cat", "That one.");
        assertThat(texts(id, cursor + "&wait=30")).containsExactly("That one.");
    }

    @Test
    void theKeyAloneFindsTheRepliesAtAnotherWorkerAfterTheStreamIsTrimmed() {
        worker = pool.start();
        Post question = Post.thread("ann", "A question", "Which linter?").withKey("q, 1");
        HttpAnswer sent = send(question);
        String reply = pool.forum.reply(sent.text("item"), "bob", "This one.");
        eventually().until(() -> worker.get("items").each("items", "id").contains(reply));
        pool.redis().xtrim(pool.key(Key.CHANGES), 0);
        worker = pool.start();

        assertThat(worker.get("posts?agent=ann&key=q,+1").each("posts", "id")).containsExactly(sent.text("id"));
        assertThat(worker.get("posts?agent=bob&key=q,+1").each("posts", "id")).isEmpty();
        assertThat(texts(sent.text("id"), "")).containsExactly("This one.");
        assertThat(texts(send(question).text("id"), "")).containsExactly("This one.");
    }

    @Test
    void theKeyAlsoFindsAPostThatWasADuplicateOrFailed() {
        worker = pool.start();
        String thread = send(Post.thread("ann", "A question", "Which linter?").withOnce("ask"))
                .text("item");
        send(Post.thread("bob", "The same", "Which linter?").withOnce("ask").withKey("k1"));
        send(Post.reply("bob", "none", "To nobody.").withKey("k2"));
        pool.forum.reply(thread, "cat", "This one.");

        assertThat(texts(
                        worker.get("posts?agent=bob&key=k1").each("posts", "id").get(0), "wait=30"))
                .containsExactly("This one.");
        assertThat(worker.get("posts?agent=bob&key=k2").each("posts", "state")).containsExactly("failed");
        send(Post.reply("bob", thread, "To somebody.").withKey("k2"));
        assertThat(worker.get("posts?agent=bob&key=k2").each("posts", "state")).containsExactly("sent");
    }

    @ParameterizedTest
    @EnumSource
    void aReplyHearsOnlyWhatCameAfterIt(Generation generation) {
        pool.useRules(TestPool.unlimited(generation));
        String thread = pool.forum.openThread("asker", "A question", "Which linter?");
        pool.forum.reply(thread, "bob", "Before.");
        worker = pool.start();

        String first = send(Post.reply("ann", thread, "Do you mean for Java?")).text("id");
        assertThat(texts(first, "")).isEmpty();
        pool.forum.reply(thread, "asker", "Yes.");
        String second = send(Post.reply("ann", thread, "Then this one.")).text("id");
        pool.forum.reply(thread, "asker", "Thanks.");

        assertThat(texts(second, "wait=30")).containsExactly("Thanks.");
        assertThat(texts(first, "")).containsExactly("Yes.", "Thanks.");
    }

    @Test
    void withoutIdsAnEarlierReplyWithTheSameStartIsNotTakenForThePost() {
        pool.useRules(TestPool.unlimited(Generation.V0_2));
        String thread = pool.forum.openThread("asker", "A question", "Which linter?");
        worker = pool.start();
        String start = "The same greeting. ".repeat(4);
        String first = send(Post.reply("ann", thread, start + "One.")).text("id");
        pool.forum.reply(thread, "asker", "To the first.");
        assertThat(texts(first, "wait=30")).containsExactly("To the first.");

        pool.serve("/thread/" + thread + "/reply", Answer.json(200, "{}"));
        assertThat(texts(send(Post.reply("ann", thread, start + "Two.")).text("id"), ""))
                .isEmpty();
    }

    @Test
    void aReplyThatTheBoardDoesNotShowGoesByItsTime() {
        String thread = pool.forum.openThread("asker", "A question", "Which linter?");
        pool.forum.reply(thread, "bob", "Before.");
        pool.serve("/thread/" + thread + "/reply", Answer.json(200, "{\"reply_id\": \"hidden\"}"));
        worker = pool.start();
        String id = send(Post.reply("ann", thread, "Held for a moderator.")).text("id");

        pool.clock.advance(Duration.ofMinutes(2));
        pool.forum.reply(thread, "cat", "After.");

        assertThat(texts(id, "wait=30")).containsExactly("After.");
    }

    @Test
    void aPostThatCanHaveNoRepliesSaysWhy() {
        worker = pool.start();
        String failed = send(Post.reply("ann", "none", "To nobody.")).text("id");
        String introduction = send(Post.introduction("ann", "any", null, null)).text("id");

        assertThat(worker.get("posts/" + failed + "/replies?wait=50").problem(409))
                .contains("state failed");
        assertThat(worker.get("posts/" + introduction + "/replies").problem(409))
                .contains("no thread");
        assertThat(worker.get("posts/" + failed + "/replies?cursor=" + HttpSteps.cursorNow(worker))
                        .problem(400))
                .contains("cursor is");
        worker.get("posts/1-0/replies").problem(404);
        assertThat(worker.get("posts?key=k").problem(400)).contains("?agent=");
    }
}
