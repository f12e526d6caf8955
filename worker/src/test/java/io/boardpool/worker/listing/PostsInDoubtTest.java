package io.boardpool.worker.listing;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.PostResult;
import io.boardpool.common.PostState;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

/** A read that misses a post in doubt would have it sent again. */
class PostsInDoubtTest {
    private static final String SINCE = "since: {param: since, at: /changed, as: iso}, ";

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private final ListService service = new ListService(pool);

    @Test
    void aPostThatShowsLongAfterItsOwnTimeIsFoundThoughTheMarkHasPassedIt() {
        service.list("/threads");
        SteppedWorker worker = load(SINCE);
        String id = losePost(worker);
        pool.clock.advance(Duration.ofSeconds(30));
        service.add("/threads");
        pool.redis().hset(pool.key(Key.POLL), "next_news_ms", "0");
        ListService.settle(worker);
        service.add("/threads", Duration.ofSeconds(29)).put("body", "Mine");

        assertThat(readBack(worker, id)).isEqualTo(PostState.SENT);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", SINCE})
    void aPostThatSlipsBetweenTwoPagesIsFound(String filter) {
        List<ObjectNode> list = service.list("/threads");
        SteppedWorker worker = load(filter);
        String id = losePost(worker);
        service.add("/threads").put("body", "Mine");
        for (int n = 1; n < ListService.PAGE; n++) {
            service.add("/threads");
        }
        ObjectNode spam = service.add("/threads");
        service.override = target -> {
            if (target.contains("page=2")) {
                list.remove(spam);
            }
            return null;
        };

        assertThat(readBack(worker, id)).isEqualTo(PostState.SENT);
    }

    private SteppedWorker load(String filter) {
        return service.leadWith("""
                collections:
                  threads: {get: /threads, records: /items, paging: link, %sid: /id, text: /body, created: /made}
                writes:
                  thread: {post: /new, body: {body: "{text}"}, creates: {in: threads, id: /id}}
                """.formatted(filter)).load();
    }

    private String losePost(SteppedWorker worker) {
        service.override = target -> target.equals("/new") ? Answer.text(504, "") : null;
        PostResult result = worker.send(Post.named("thread", "ann", Map.of("text", "Mine")));
        assertThat(result.state()).isEqualTo(PostState.DOUBT);
        pool.clearHolds();
        return result.id();
    }

    private PostState readBack(SteppedWorker worker, String id) {
        pool.clock.advancePast(pool.redis().zscore(pool.key(Key.DOUBTS), id).longValue());
        ListService.settle(worker);
        return worker.result(id).state();
    }
}
