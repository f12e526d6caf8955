package io.boardpool.worker.proxy;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.TestPool;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ProxyMemoryTest {
    @AutoClose
    private static final TestPool pool = poolWithALongThread();

    private static final ProxyClient patient = new ProxyClient(pool.start());
    private static final ProxyClient hasty = new ProxyClient(pool.start("--max-wait=1s"));

    @RegisterExtension
    private final ProxySteps steps = new ProxySteps(pool);

    private static TestPool poolWithALongThread() {
        TestPool filled = ProxySteps.newPool(Generation.V0_2).with("--read-gap=1h");
        String thread = filled.forum.openThread("ann", "A long thread", "A text.");
        IntStream.range(0, 1100).forEach(n -> filled.forum.reply(thread, "bob", "words".repeat(2000)));
        return filled;
    }

    @Test
    void aPageTooLargeToForwardWaitsForTheLeadersRead() {
        patient.post(Post.thread("cy", "Mine", "I expect to see this."));

        assertThat(patient.get("/board.json?large")
                        .json()
                        .at("/threads/0/title")
                        .asString())
                .isEqualTo("Mine");
        assertThat(pool.arrivalsWith("?large")).isEmpty();
    }

    @Test
    void anAnswerThatOutgrowsItsMemoryIsFetchedAgainOnceAndThenShared() {
        String expected = steps.getFromTheBoard("/a2a/tasks").body();

        assertThat(patient.get("/a2a/tasks?grown").body().equals(expected)).isTrue();
        assertThat(hasty.get("/a2a/tasks?grown").body().equals(expected)).isTrue();
        assertThat(pool.arrivalsWith("?grown")).hasSize(2);
    }

    @Test
    void aCallWhoseAnswerOutgrowsItsMemoryIsNotSentAgainAndTheNextHasMore() {
        Post list = Post.to("/a2a", "{\"id\":\"outgrown\",\"method\":\"tasks/list\"}");

        assertThat(patient.post(list).status()).isEqualTo(503);
        assertThat(pool.arrivalsWith("outgrown")).hasSize(1);
        assertThat(patient.post(list).status()).isEqualTo(200);
    }

    @Test
    void anAnswerBeyondTheLargestIsRefusedAndThenCostsNoMorePermits() {
        String huge = "x".repeat(AnswerSizes.LARGEST + 1);
        pool.board.intercept((arrival, board) -> Answer.text(200, huge));

        for (int n = 0; n < 3; n++) {
            assertThat(patient.get("/?huge").status()).isEqualTo(502);
        }
        assertThat(pool.arrivalsWith("?huge")).hasSize(2);
    }

    @Test
    void readsBeyondTheMemoryGet503WithoutAPermitAndTheCopyIsStillServed() {
        CountDownLatch release = steps.holdAtTheBoard("?crowd");
        var reads = IntStream.range(0, 60)
                .mapToObj(n -> hasty.getLater("/?crowd" + n))
                .toList();
        eventually()
                .until(() -> reads.stream().filter(CompletableFuture::isDone).count()
                                + pool.arrivalsWith("?crowd").size()
                        == 60);
        assertThat(hasty.head("/board.json").status()).isEqualTo(200);
        release.countDown();

        List<Integer> statuses =
                reads.stream().map(read -> read.join().status()).toList();
        assertThat(statuses).containsOnly(200, 503);
        assertThat(statuses).filteredOn(status -> status == 200).hasSameSizeAs(pool.arrivalsWith("?crowd"));
        assertThat(hasty.get("/?afterwards").status()).isEqualTo(200);
    }

    @Test
    void bodiesOfManySmallValuesAreParsedOneAtATime() {
        Post bulky = Post.to("/a2a", "{\"id\":1,\"method\":\"tasks/get\",\"bulky\":[" + "{},".repeat(60_000) + "{}]}");
        CountDownLatch release = steps.holdAtTheBoard("bulky");
        var first = patient.postLater(bulky);
        steps.awaitArrivals("bulky", 1);

        assertThat(patient.post(bulky).status()).isEqualTo(503);
        release.countDown();
        assertThat(first.join().status()).isEqualTo(200);
    }
}
