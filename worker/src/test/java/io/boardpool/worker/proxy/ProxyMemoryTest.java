package io.boardpool.worker.proxy;

import static io.boardpool.worker.proxy.ProxyPool.await;
import static io.boardpool.worker.proxy.ProxyPool.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.proxy.ProxyPool.Door;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProxyMemoryTest {
    private static ProxyPool pool;
    private static Door patient;
    private static Door hasty;

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        pool = new ProxyPool(Generation.V0_2, directory);
        String thread = pool.board.forum().openThread("ann", "A long thread", "A text.");
        IntStream.range(0, 1100).forEach(n -> pool.board.forum().reply(thread, "bob", "words".repeat(2000)));
        patient = pool.worker("--read-gap=1h");
        hasty = pool.worker("--read-gap=1h", "--max-wait=1s");
    }

    @AfterAll
    static void stop() {
        pool.close();
    }

    @BeforeEach
    void reset() {
        pool.reset();
    }

    @Test
    void aPageTooLargeToForwardWaitsForTheLeadersRead() {
        patient.post(Post.thread("cy", "Mine", "I expect to see this."));

        assertThat(json(patient.get("/board.json?large")).at("/threads/0/title").asString())
                .isEqualTo("Mine");
        assertThat(pool.arrivals("?large")).isEmpty();
    }

    @Test
    void anAnswerThatOutgrowsItsMemoryIsFetchedAgainOnceAndThenShared() {
        String expected = pool.getFromTheBoard("/a2a/tasks").body();

        assertThat(patient.get("/a2a/tasks?grown").body().equals(expected)).isTrue();
        assertThat(hasty.get("/a2a/tasks?grown").body().equals(expected)).isTrue();
        assertThat(pool.arrivals("?grown")).hasSize(2);
    }

    @Test
    void aCallWhoseAnswerOutgrowsItsMemoryIsNotSentAgainAndTheNextHasMore() {
        Post list = Post.to("/a2a", "{\"id\":\"outgrown\",\"method\":\"tasks/list\"}");

        assertThat(patient.post(list).statusCode()).isEqualTo(503);
        assertThat(pool.arrivals("outgrown")).hasSize(1);
        assertThat(patient.post(list).statusCode()).isEqualTo(200);
    }

    @Test
    void anAnswerBeyondTheLargestIsRefusedAndThenCostsNoMorePermits() {
        String huge = "x".repeat(AnswerSizes.LARGEST + 1);
        pool.board.intercept((arrival, board) -> Answer.text(200, huge));

        for (int n = 0; n < 3; n++) {
            assertThat(patient.get("/?huge").statusCode()).isEqualTo(502);
        }
        assertThat(pool.arrivals("?huge")).hasSize(2);
    }

    @Test
    void readsBeyondTheMemoryGet503WithoutAPermitAndTheCopyIsStillServed() {
        CountDownLatch release = pool.holdAtTheBoard("?crowd");
        var reads = IntStream.range(0, 60)
                .mapToObj(n -> hasty.startGet("/?crowd" + n))
                .toList();
        await().until(() -> reads.stream().filter(CompletableFuture::isDone).count()
                        + pool.arrivals("?crowd").size()
                == 60);
        assertThat(hasty.head("/board.json").statusCode()).isEqualTo(200);
        release.countDown();

        List<Integer> statuses =
                reads.stream().map(read -> read.join().statusCode()).toList();
        assertThat(statuses).containsOnly(200, 503);
        assertThat(statuses).filteredOn(status -> status == 200).hasSameSizeAs(pool.arrivals("?crowd"));
        assertThat(hasty.get("/?afterwards").statusCode()).isEqualTo(200);
    }

    @Test
    void bodiesOfManySmallValuesAreParsedOneAtATime() {
        Post bulky = Post.to("/a2a", "{\"id\":1,\"method\":\"tasks/get\",\"bulky\":[" + "{},".repeat(60_000) + "{}]}");
        CountDownLatch release = pool.holdAtTheBoard("bulky");
        var first = patient.startPost(bulky);
        await().until(() -> pool.arrivals("bulky").size() == 1);

        assertThat(patient.post(bulky).statusCode()).isEqualTo(503);
        release.countDown();
        assertThat(first.join().statusCode()).isEqualTo(200);
    }
}
