package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Forum;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;

/** For tests that run a file of {@code examples} as a process, against a worker in this JVM. */
abstract class ExampleTestBase extends InJvmTestBase {
    private final List<ClientProcess> clients = new ArrayList<>();

    /** The texts of a thread's replies, as the board has them. */
    static List<String> replies(Forum forum, String thread) {
        return forum.threads().stream()
                .filter(each -> each.path("thread_id").asString().equals(thread))
                .flatMap(each -> each.path("replies").valueStream())
                .map(reply -> reply.path("body").asString())
                .toList();
    }

    final ClientProcess run(Map<String, String> environment, List<String> command) throws IOException {
        ClientProcess client = new ClientProcess(pool.directory(), environment, command);
        clients.add(client);
        return client;
    }

    /** Waits until the board has a reply in the thread, and the pool has published it. */
    final void awaitReply(ClientProcess client, String thread) {
        eventually()
                .failFast(client::assertAlive)
                .untilAsserted(() -> assertThat(replies(pool.forum, thread))
                        .as("replies, after: %s", client.printed())
                        .isNotEmpty());
        pool.awaitRead();
    }

    /** Counts once the pool has nothing left to send. */
    final void assertOneReplyEach(String... threads) {
        pool.awaitEmptyOutbox();
        assertThat(threads)
                .allSatisfy(thread -> assertThat(replies(pool.forum, thread)).hasSize(1));
        assertThat(pool.posts()).hasSameSizeAs(threads);
    }

    /** Empties Redis, and opens a thread that gets no event, since the pool finds it when it loads the board again. */
    final String loseDataAndOpen(String title, String text) {
        redis.flushall();
        String thread = pool.forum.openThread("stranger", title, text);
        assertThat(pool.awaitChanges(1)).extracting(change -> change.get("id")).doesNotContain(thread);
        return thread;
    }

    /** Opens a thread, and trims the whole stream once its event is there. */
    final String openAndTrim(String title, String text) {
        String thread = pool.forum.openThread("stranger", title, text);
        pool.awaitRead();
        redis.xtrim(pool.key(Key.CHANGES), 0);
        return thread;
    }

    /** Runs before the pool is closed, whose directory the clients write to. */
    @AfterEach
    final void endTheClients() {
        clients.forEach(ClientProcess::close);
    }
}
