package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Post;
import io.boardpool.common.PostState;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisAddress;
import io.boardpool.testkit.TestRedis;
import io.boardpool.testkit.WorkerProcess;
import io.boardpool.worker.fixture.TestPool;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** The pool follows a board and posts to it across a stop and a start. */
class RestartIT extends ProcessTestBase {
    @Test
    void theEmbeddedRedisGoesOnInItsEpochWhicheverWorkerStartsItAgain() {
        WorkerProcess first = pool.launch("first", TestPool.NO_REDIS);
        WorkerProcess second = null;
        try (BoardRedis redis = connect("redis://127.0.0.1:" + pool.embeddedPort)) {
            String thread = postAndAwaitEvent(redis, "In the evening");
            second = pool.launch("second", TestPool.NO_REDIS);
            WorkerProcess joining = second;
            eventually("the second to join").until(() -> joining.log().contains("follows"));
            first.terminate();
            second.terminate();
            String reply = pool.forum.reply(thread, "stranger", "Answered at night.");

            second = pool.launch("second", TestPool.NO_REDIS);
            assertGoesOn(redis, reply, second);
        } finally {
            first.terminate();
            if (second != null) {
                second.terminate();
            }
        }
    }

    @Test
    void aDurableRedisAndItsWorkerGoOnInTheirEpochAfterSigkill() {
        try (TestRedis server = TestRedis.start("--appendonly", "yes", "--appendfsync", "always");
                BoardRedis redis = connect(server.uri())) {
            WorkerProcess worker = pool.launch("only", "--redis=" + server.uri(), "--redis-durable");
            String thread = postAndAwaitEvent(redis, "In the evening");
            worker.kill();
            server.stop();
            String reply = pool.forum.reply(thread, "stranger", "Answered at night.");

            server.restart();
            assertGoesOn(redis, reply, pool.launch("only", "--redis=" + server.uri(), "--redis-durable"));
        }
    }

    @Test
    void aRedisFromOlderFilesIsDistrustedAndWhatItMissedIsPublishedAfterItsBaseline() {
        WorkerProcess worker = pool.launch("only", "--redis-durable", "--request-timeout=2s");
        try (BoardRedis redis = connect(pool.server.uri())) {
            String old = postAndAwaitEvent(redis, "Before the backup");
            pool.redis().save();
            String forgotten = postAndAwaitEvent(redis, "After the backup");
            worker.kill();
            pool.forum.removeThread(old);

            pool.server.restart();
            WorkerProcess again = pool.launch("only", "--redis-durable", "--request-timeout=2s");
            eventually("the quarantine").until(() -> again.log().contains("Redis is behind what a worker remembers"));
            String epoch = pool.epoch();
            List<String> events = eventually("both changes")
                    .until(
                            () -> pool.entries(Key.CHANGES).stream()
                                    .filter(event -> event.get("epoch").equals(epoch))
                                    .map(event -> event.get("seq") + " " + event.get("type") + " " + event.get("id"))
                                    .toList(),
                            found -> found.size() >= 3);
            assertThat(events).containsExactly("1 baseline ", "2 added " + forgotten, "3 removed " + old);
        }
    }

    private void assertGoesOn(BoardRedis redis, String missed, WorkerProcess worker) {
        postAndAwaitEvent(redis, "In the morning");
        List<Change> changes = new Feed(redis).latest(100);

        assertThat(changes).extracting(change -> change.position().seq()).containsExactly(1L, 2L, 3L, 4L);
        assertThat(changes)
                .anyMatch(change ->
                        change.type() == ChangeType.ADDED && change.item().id().equals(missed));
        assertThat(worker.log()).contains("the pool goes on").doesNotContain("Nothing is sent for");
        assertThat(pool.arrivals("/thread")).hasSize(2);
    }

    /** Returns the thread's id once it is on the stream. */
    private static String postAndAwaitEvent(BoardRedis redis, String title) {
        eventually("the board to be loaded")
                .ignoreExceptions()
                .until(() -> new Feed(redis).head().hasBaseline());
        Outbox outbox = new Outbox(redis);
        String id = outbox.submit(Post.thread("ann", title, "Some words about it."));
        eventually("the post")
                .until(() -> outbox.find(id).orElseThrow().result().state() == PostState.SENT);
        return eventually("its event")
                .until(
                        () -> new Feed(redis)
                                .latest(100).stream()
                                        .filter(change -> change.item() != null
                                                && change.item().data().contains(title))
                                        .findFirst(),
                        Optional::isPresent)
                .orElseThrow()
                .item()
                .id();
    }

    private static BoardRedis connect(String uri) {
        return BoardRedis.connect(RedisAddress.parse(uri), "main");
    }
}
