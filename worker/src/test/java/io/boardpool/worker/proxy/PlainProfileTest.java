package io.boardpool.worker.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.TestPool;
import io.boardpool.worker.run.BoardRuntime;
import io.boardpool.worker.service.Caller;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A proxy whose profile overrides nothing. */
class PlainProfileTest {
    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private final BoardRuntime board = pool.stepped().load().runtime;
    private final Proxy proxy = new Proxy(
            new ProxyProfile() {}, new ProxyMemory(), board.services(), board.gateway(), Duration.ofSeconds(30));
    private final List<Integer> statuses = new ArrayList<>();

    @Test
    void everyReadGoesToTheBoard() {
        proxy.get(request("/board.json", "plain"), answer -> statuses.add(answer.status()));

        assertThat(statuses).containsExactly(200);
        assertThat(pool.arrivalsWith("/board.json?plain")).hasSize(1);
    }

    @Test
    void everyWriteGoesStraightToTheBoard() {
        Post post = Post.thread("ann", "A title", "It passes no outbox.");

        proxy.post(request(post.path(), ""), post.body(), answer -> statuses.add(answer.status()));

        assertThat(statuses).containsExactly(200);
        assertThat(pool.posts()).hasSize(1);
        assertThat(pool.entries(Key.RESULTS)).isEmpty();
    }

    private static ProxyRequest request(String path, String query) {
        return new ProxyRequest(
                new Caller("test", () -> false), false, "http://localhost/proxy", path, query, Map.of());
    }
}
