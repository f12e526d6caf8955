package io.boardpool.worker.proxy;

import static io.boardpool.testkit.Await.eventually;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.Rules;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.TestPool;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** What the proxy's tests do to a pool. As an extension, it undoes that before each test. */
record ProxySteps(TestPool pool) implements BeforeEachCallback {
    static final int LIMIT = 100;
    static final Duration WINDOW = Duration.ofMinutes(10);

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** Its workers read the board once, and then only after a post or if told to. */
    static TestPool newPool(Generation generation) {
        return TestPool.of(new Rules(generation, 10 * LIMIT, 10 * LIMIT, WINDOW))
                .with("--get-limit=" + LIMIT, "--post-limit=" + LIMIT, "--read-interval=100d-200d")
                .with("--backoff-base=10ms", "--max-attempts=8", "--max-wait=30s");
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        reset();
    }

    /** Ends interceptions and holds, lets the copy catch up with all posts, and frees the budget. */
    void reset() {
        pool.behave();
        pool.redis().del(pool.key(Key.PAUSED));
        pool.clearHolds();
        eventually("the copy to show all posts").until(() -> {
            long gapEndsMs =
                    Math.max(pool.number(Key.POLL, "earliest_read_ms"), pool.number(Key.POLL, "earliest_news_ms"));
            // Moving the clock during a read would make it time out.
            boolean reading =
                    !Collections.disjoint(pool.hash(Key.POLL).keySet(), Set.of("retry_read_ms", "news_fetching"));
            long shownMs = Math.max(pool.number(Key.POLL, "complete_read_ms"), pool.number(Key.POLL, "posts_shown_ms"));
            boolean shown = pool.number(Key.POLL, "posted_ms") <= shownMs;
            if (!shown && !reading) {
                pool.clock.advancePast(gapEndsMs);
            }
            return shown;
        });
        pool.redis().del(pool.key(Key.BUDGET_GET), pool.key(Key.BUDGET_POST));
    }

    void pause() {
        pool.redis().set(pool.key(Key.PAUSED), "for a test");
    }

    /** Marks permits as used, so that they come back after that long. */
    void spend(Key budget, int permits, Duration backIn) {
        long answeredMs = pool.clock.nowMs() + backIn.minus(WINDOW).toMillis();
        for (int i = 0; i < permits; i++) {
            pool.redis()
                    .zadd(
                            pool.key(budget),
                            (double) answeredMs,
                            UUID.randomUUID().toString());
        }
    }

    /** The size of a sorted set: the used permits of a budget, or the entries of a queue. */
    long count(Key key) {
        return pool.redis().zcard(pool.key(key));
    }

    /** The board holds back its answer to each request with this text, until the latch is counted down. */
    CountDownLatch holdAtTheBoard(String text) {
        CountDownLatch release = new CountDownLatch(1);
        pool.board.intercept((arrival, answer) -> {
            if (arrival.target().contains(text) || arrival.body().contains(text)) {
                release.await();
            }
            return answer.get();
        });
        return release;
    }

    void awaitArrivals(String text, int count) {
        eventually().until(() -> pool.arrivalsWith(text).size() == count);
    }

    /** Returns once a caller follows a request that is still unanswered, which it marks in Redis. */
    void awaitFollower() {
        eventually("a follower")
                .until(() -> pool.redis().keys(pool.key(Key.SHARED) + "*").stream()
                        .map(pool.redis()::hgetall)
                        .anyMatch(read -> read.containsKey("followed") && read.containsKey("sent_ms")));
    }

    HttpAnswer getFromTheBoard(String target) {
        HttpRequest request =
                HttpRequest.newBuilder(URI.create(pool.board.url() + target)).build();
        HttpResponse<String> response =
                HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
        return new HttpAnswer(response.statusCode(), response.headers(), response.body());
    }
}
