package io.boardpool.worker.post;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Interceptor;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;

/** What the tests of posting do to a {@link TestPool}. */
final class PostingSteps {
    private PostingSteps() {}

    static Post mail(String from, String to) {
        return Post.to(
                "/send/" + to, Json.write(Json.object().put("agent_id", from).put("body", "A letter")));
    }

    /** Intercepts posts, and no reads. */
    static void onPosts(TestPool pool, Interceptor interceptor) {
        pool.board.intercept(
                (arrival, own) -> arrival.method().equals("POST") ? interceptor.answer(arrival, own) : own.get());
    }

    /** Moves the clock past the highest score of a sorted set of times, if it has any. */
    static void advancePastAll(TestPool pool, Key times) {
        pool.redis()
                .zrangeWithScores(pool.key(times), -1, -1)
                .forEach(last -> pool.clock.advancePast((long) last.getScore()));
    }

    /** Leads and reads again, as a worker does in a new epoch once the quarantine is over. */
    static void leadAfterQuarantine(TestPool pool, SteppedWorker worker) {
        pool.clock.advancePast(pool.number(Key.META, "quarantined_until_ms"));
        worker.pollUntil(() -> {
            worker.lead();
            return pool.hash(Key.POLL).containsKey("complete_read_ms");
        });
    }
}
