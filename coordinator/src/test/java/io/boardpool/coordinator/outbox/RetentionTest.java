package io.boardpool.coordinator.outbox;

import static io.boardpool.common.PostState.REJECTED;
import static io.boardpool.common.PostState.SENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Digests;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.coordinator.outbox.PostsInDoubt.Finding;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.status.Operator;
import io.boardpool.testkit.TestRedis;
import io.lettuce.core.ScriptOutputType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetentionTest {
    private static final int MAXMEMORY = 3 << 20;

    private final TestRedis server = TestRedis.start();
    private final TestBoard pool = new TestBoard(server);
    private final OutboxSteps steps = new OutboxSteps(pool);

    @AfterEach
    void close() {
        pool.close();
        server.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"muted", "duplicate", "full", "malformed", "expired", "cancelled"})
    void aLoopOfPostsThatAreNeverSentTakesBoundedRoomAndPushesOutNoOtherResult(String end) {
        server.commands().configSet("maxmemory", Integer.toString(MAXMEMORY));
        steps.post("ann", "text", Map.of(Mark.ONCE, "once"));
        String sent = steps.attempt(Kind.SENT);
        String refusedOnce = steps.post("bob", "text", Map.of(Mark.ONCE, "once"));
        pool.set(Key.MUTED, Map.of("muted", "loops"));
        steps.bounds = new Inbox.Bounds(end.equals("full") ? 0 : 100, 100, ReplyLimit.NONE);

        long before = bytesHeld();
        List<String> ids = IntStream.range(0, 1000).mapToObj(n -> loop(end)).toList();

        // A sixteenth for the loop's results, another for its bodies or its first refusals.
        assertThat(bytesHeld() - before).isLessThan(MAXMEMORY / 8);
        assertThat(steps.outbox.find(ids.get(500))).isEmpty();
        assertThat(steps.results(ids.get(500))).isEmpty();
        for (String recent : List.of(ids.get(950), ids.get(999))) {
            assertThat(steps.results(recent))
                    .containsExactly(steps.state(recent).word());
        }
        assertThat(steps.results(sent)).containsExactly("sent");
        assertThat(steps.results(refusedOnce)).containsExactly("duplicate");
        assertThat(steps.find(refusedOnce).result().duplicateOf()).isEqualTo(sent);
    }

    @Test
    void aFullRedisRefusesNewPostsAndFinishesThoseThatItHas() {
        String waiting = steps.post("ann");
        String inInbox = steps.submit("bob");
        String malformed = steps.submit("cat");
        server.commands().configSet("maxmemory", "1");

        assertThatThrownBy(() -> steps.submit("dan")).hasMessageContaining("Redis is full");
        steps.admit(inInbox, OutboxSteps.admission("bob", "text", OutboxSteps.DAY, Map.of()));
        steps.inbox.reject(steps.inbox.peek().get(0), "cat", "for a test");
        assertThat(steps.attempt(Kind.SENT)).isEqualTo(waiting);
        assertThat(steps.attempt(Kind.DOUBT)).isEqualTo(inInbox);
        assertThat(steps.open("bob")).hasSize(1);
        server.commands().configSet("maxmemory", "0");
        steps.readBegunAt(pool.nowMs() + OutboxSteps.DAY.toMillis());
        server.commands().configSet("maxmemory", "1");
        steps.doubts.resolve(steps.doubts.ready().get(0), new PostsInDoubt.Evidence(Finding.FOUND, "{}"));
        new Operator(steps.node.redis, "a test").pause("to make room", null);
        steps.node.inspector.show(steps.node.inspector.status().orElseThrow());

        assertThat(List.of(steps.state(waiting), steps.state(inInbox), steps.state(malformed)))
                .containsExactly(SENT, SENT, REJECTED);
        assertThat(pool.hash(Key.STATUS).get("warning")).contains("Redis is full");
        assertThat(pool.hash(Key.STATUS).get("holds")).contains("to make room");
    }

    private String loop(String end) {
        String text = "x".repeat(2000);
        String id = server.commands().xadd(pool.key(Key.INBOX), Map.of("path", "/thread", "key", "k".repeat(256)));
        if (end.equals("malformed")) {
            steps.inbox.reject(steps.inbox.peek().get(0), end, "for a test");
            return id;
        }
        Map<Mark, String> marks = Map.of(Mark.KEY, id, Mark.ONCE, end.equals("duplicate") ? "once" : id);
        Duration ttl = end.equals("expired") ? Duration.ZERO : OutboxSteps.DAY;
        String body = Post.thread(end, "Title", text).body();
        steps.admit(
                id,
                new CheckedPost(
                        end,
                        "/thread",
                        body,
                        "",
                        ttl,
                        "Title",
                        Digests.of(id),
                        marks,
                        WriteCall.NONE,
                        OutboxSteps.handling(OnDoubt.LOOK)));
        if (end.equals("cancelled")) {
            steps.outbox.cancel(id, "withdrawn");
        }
        return id;
    }

    /** Without SAMPLES 0, Redis only estimates a hash from five of its fields. */
    private long bytesHeld() {
        return server.commands().<Long>eval("""
                        local bytes = 0
                        for _, key in ipairs(redis.call('KEYS', '*')) do
                          bytes = bytes + redis.call('MEMORY', 'USAGE', key, 'SAMPLES', 0)
                        end
                        return bytes""", ScriptOutputType.INTEGER);
    }
}
