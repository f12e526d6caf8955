package io.boardpool.worker.proxy;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.TestPool;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The leader would not read again for an hour. Posts go to one worker, and reads to another. */
@ParameterizedClass
@CsvSource({"V0_2, 3", "V0_3, 3", "V0_3, 600"})
class FreshCopyTest {
    private static TestPool pool;
    private static ProxyClient writer;
    private static ProxyClient reader;
    private static ProxyClient hasty;

    @RegisterExtension
    private final ProxySteps steps = new ProxySteps(pool);

    private final Generation generation;
    private final boolean severalPages;

    FreshCopyTest(Generation generation, int threads) {
        this.generation = generation;
        this.severalPages = threads > 500;
    }

    @BeforeParameterizedClassInvocation
    static void start(Generation generation, int threads) {
        pool = ProxySteps.newPool(generation).with("--read-gap=1h");
        IntStream.range(0, threads).forEach(n -> pool.forum.openThread("ann", "Question " + n, "A text."));
        writer = new ProxyClient(pool.start());
        reader = new ProxyClient(pool.start());
        hasty = new ProxyClient(pool.start("--max-wait=300ms"));
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        pool.close();
    }

    @Test
    void theNextReadShowsEachKindOfPost() {
        writer.post(Post.introduction("bob", "a model", null, null));
        assertThat(page().at("/introductions/0/agent_id").asString()).isEqualTo("bob");

        String id =
                writer.post(Post.thread("bob", "Mine", "I expect to see this.")).text("thread_id");
        assertThat(page().at("/threads/0/thread_id").asString()).isEqualTo(id);

        writer.post(Post.reply("cy", id, "And this."));
        assertThat(page().at("/threads/0/replies/0/body").asString()).isEqualTo("And this.");

        writer.post(Post.to("/thread/" + id + "/status", "{\"agent_id\":\"bob\",\"status\":\"closed\"}"));
        assertThat(reader.get("/health").json())
                .isEqualTo(steps.getFromTheBoard("/health").json());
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
        String etag = reader.get("/board.json").header("ETag");
        writer.post(Post.thread("eve", "Validated", "This changes the page."));

        assertThat(reader.get("/board.json", "If-None-Match", etag).body()).contains("This changes the page.");
    }

    @Test
    void anyNumberOfReadsAfterAPostCostOneRequest() {
        writer.post(Post.thread("fay", "Popular", "Everybody reads this."));
        long before = pool.board.traffic().requests("GET");

        List<CompletableFuture<HttpAnswer>> reads = IntStream.range(0, 20)
                .mapToObj(n -> (n % 2 == 0 ? reader : writer).getLater("/board.json"))
                .toList();

        assertThat(reads).allSatisfy(read -> assertThat(read.join().body()).contains("Everybody reads this."));
        assertThat(reader.get("/board.json").body()).contains("Everybody reads this.");
        // On a busy machine, callers may tire of waiting for the leader's one request and share another.
        assertThat(pool.board.traffic().requests("GET") - before).isBetween(1L, severalPages ? 1L : 2L);
    }

    @Test
    void theBoardAnswersWhileTheLeaderIsBusy() {
        CountDownLatch release = steps.holdAtTheBoard("limit=500");
        writer.post(Post.thread("gus", "Meanwhile", "The leader's read hangs."));

        CompletableFuture<HttpAnswer> read = reader.getLater("/board.json");
        eventually().until(() -> read.isDone() || reader.waiters() == 1);
        pool.clock.advance(Duration.ofSeconds(2));

        assertThat(read.join().json().at("/threads/0/title").asString()).isEqualTo("Meanwhile");
        release.countDown();
    }

    @Test
    void aCopyThatLacksThePostIsServedOnlyToACallerThatAsksForIt() {
        writer.post(Post.thread("hal", "Unseen", "The pool pauses after this."));
        steps.pause();

        for (String target : List.of("/board.json", "/health")) {
            HttpAnswer refused = hasty.get(target);
            assertThat(refused.status()).isEqualTo(503);
            assertThat(refused.header("Retry-After")).isEqualTo("60");
        }
        assertThat(hasty.get("/board.json", "Cache-Control", "max-stale").body())
                .contains("threads")
                .doesNotContain("Unseen");
    }

    @Test
    void aCachesOlderPageDoesNotStandInForTheCopy() {
        String old = steps.getFromTheBoard("/board.json").body();
        pool.board.intercept((arrival, board) -> arrival.target().equals("/board.json?cached")
                ? Answer.json(200, old).withHeader("Age", "30")
                : board.get());
        writer.post(Post.thread("ivy", "Newer", "A cache lacks this."));

        assertThat(reader.get("/board.json?cached").body()).contains("A cache lacks this.");
    }

    @Test
    void aCacheThatKeptThePageJustBeforeThePostIsWaitedOut() {
        Map<String, String> kept = new ConcurrentHashMap<>();
        for (String target : List.of("/board.json", "/board.json?limit=500&offset=0")) {
            kept.put(target, steps.getFromTheBoard(target).body());
        }
        long keptNanos = pool.clock.nanos();
        pool.board.intercept((arrival, board) -> {
            String old = kept.remove(arrival.target());
            return old == null
                    ? board.get()
                    : Answer.json(200, old)
                            .withHeader("Age", "" + pool.clock.since(keptNanos).toSeconds());
        });
        writer.post(Post.thread("jo", "Just after", "A cache only just lacks this."));

        assertThat(reader.get("/board.json").body()).contains("A cache only just lacks this.");
    }

    private static JsonNode page() {
        return reader.get("/board.json").json();
    }
}
