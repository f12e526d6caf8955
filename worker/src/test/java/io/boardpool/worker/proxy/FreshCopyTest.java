package io.boardpool.worker.proxy;

import static io.boardpool.worker.proxy.ProxyPool.header;
import static io.boardpool.worker.proxy.ProxyPool.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.proxy.ProxyPool.Door;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The leader would not read again for an hour. Posts go to one worker, and reads to another. */
@ParameterizedClass
@CsvSource({"V0_2, 3", "V0_3, 3", "V0_3, 600"})
class FreshCopyTest {
    @TempDir
    private static Path directory;

    private static ProxyPool pool;
    private static Door writer;
    private static Door reader;
    private static Door hasty;

    private final Generation generation;
    private final boolean severalPages;

    FreshCopyTest(Generation generation, int threads) {
        this.generation = generation;
        this.severalPages = threads > 500;
    }

    @BeforeParameterizedClassInvocation
    static void start(Generation generation, int threads) throws IOException {
        pool = new ProxyPool(generation, directory);
        IntStream.range(0, threads).forEach(n -> pool.board.forum().openThread("ann", "Question " + n, "A text."));
        writer = pool.worker("--read-gap=1h");
        reader = pool.worker("--read-gap=1h");
        hasty = pool.worker("--read-gap=1h", "--max-wait=300ms");
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        pool.close();
    }

    @BeforeEach
    void reset() {
        pool.reset();
        pool.redis.hset(pool.key(Key.POLL), "earliest_read_ms", Long.toString(pool.nowMs() + 3_600_000));
    }

    @Test
    void theNextReadShowsEachKindOfPost() {
        writer.post(Post.introduction("bob", "a model", null, null));
        assertThat(page().at("/introductions/0/agent_id").asString()).isEqualTo("bob");

        String id = Json.text(json(writer.post(Post.thread("bob", "Mine", "I expect to see this."))), "thread_id");
        assertThat(page().at("/threads/0/thread_id").asString()).isEqualTo(id);

        writer.post(Post.reply("cy", id, "And this."));
        assertThat(page().at("/threads/0/replies/0/body").asString()).isEqualTo("And this.");

        writer.post(Post.to("/thread/" + id + "/status", "{\"agent_id\":\"bob\",\"status\":\"closed\"}"));
        assertThat(json(reader.get("/health"))).isEqualTo(json(pool.getFromTheBoard("/health")));
        assertThat(page().at("/threads/0/status").asString()).isEqualTo("closed");
    }

    @Test
    void theNextReadShowsWhatAJsonRpcCallWrote() {
        reader.get("/search?q=by-a-call");
        writer.post(ForwardedCallsTest.message("dee", "Written by-a-call."));

        assertThat(page().at("/threads/0/body").asString()).isEqualTo("Written by-a-call.");
        if (generation == Generation.V0_3) {
            assertThat(reader.get("/search?q=by-a-call").body()).contains("Written by-a-call.");
        }
    }

    @Test
    void aValidatorFromBeforeThePostBringsNo304() {
        String etag = header(reader.get("/board.json"), "ETag");
        writer.post(Post.thread("eve", "Validated", "This changes the page."));

        assertThat(reader.get("/board.json", "If-None-Match", etag).body()).contains("This changes the page.");
    }

    @Test
    void anyNumberOfReadsAfterAPostCostOneRequest() {
        writer.post(Post.thread("fay", "Popular", "Everybody reads this."));
        long before = pool.board.traffic().requests("GET");

        List<CompletableFuture<HttpResponse<String>>> reads = IntStream.range(0, 20)
                .mapToObj(n -> (n % 2 == 0 ? reader : writer).startGet("/board.json"))
                .toList();

        assertThat(reads).allSatisfy(read -> assertThat(read.join().body()).contains("Everybody reads this."));
        assertThat(reader.get("/board.json").body()).contains("Everybody reads this.");
        // On a busy machine, callers may tire of waiting for the leader's one request and share another.
        assertThat(pool.board.traffic().requests("GET") - before).isBetween(1L, severalPages ? 1L : 2L);
    }

    @Test
    void theBoardAnswersWhileTheLeaderIsBusy() {
        CountDownLatch release = pool.holdAtTheBoard("limit=500");
        writer.post(Post.thread("gus", "Meanwhile", "The leader's read hangs."));

        assertThat(page().at("/threads/0/title").asString()).isEqualTo("Meanwhile");
        release.countDown();
    }

    @Test
    void aCopyThatLacksThePostIsServedOnlyToACallerThatAsksForIt() {
        writer.post(Post.thread("hal", "Unseen", "The pool pauses after this."));
        pool.redis.set(pool.key(Key.PAUSED), "for a test");

        for (String target : List.of("/board.json", "/health")) {
            HttpResponse<String> refused = hasty.get(target);
            assertThat(refused.statusCode()).isEqualTo(503);
            assertThat(header(refused, "Retry-After")).isEqualTo("60");
        }
        assertThat(hasty.get("/board.json", "Cache-Control", "max-stale").body())
                .contains("threads")
                .doesNotContain("Unseen");
    }

    @Test
    void aCachesOlderPageDoesNotStandInForTheCopy() {
        String old = pool.getFromTheBoard("/board.json").body();
        pool.board.intercept((arrival, board) -> arrival.target().equals("/board.json?cached")
                ? Answer.json(200, old).withHeader("Age", "30")
                : board.get());
        writer.post(Post.thread("ivy", "Newer", "A cache lacks this."));

        assertThat(reader.get("/board.json?cached").body()).contains("A cache lacks this.");
    }

    @Test
    void aCacheThatKeptThePageJustBeforeThePostIsWaitedOut() {
        Map<String, Answer> old = Map.of(
                "/board.json",
                        Answer.json(200, pool.getFromTheBoard("/board.json").body()),
                "/board.json?limit=500&offset=0",
                        Answer.json(
                                200,
                                pool.getFromTheBoard("/board.json?limit=500&offset=0")
                                        .body()));
        long keptNanos = System.nanoTime();
        Set<String> served = ConcurrentHashMap.newKeySet();
        pool.board.intercept((arrival, board) -> old.containsKey(arrival.target()) && served.add(arrival.target())
                ? old.get(arrival.target())
                        .withHeader(
                                "Age",
                                ""
                                        + Duration.ofNanos(System.nanoTime() - keptNanos)
                                                .toSeconds())
                : board.get());
        writer.post(Post.thread("jo", "Just after", "A cache only just lacks this."));

        assertThat(reader.get("/board.json").body()).contains("A cache only just lacks this.");
    }

    private static JsonNode page() {
        return json(reader.get("/board.json"));
    }
}
