package io.boardpool.worker.board;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.backoff.BackoffSignal;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.worker.RawServer;
import io.boardpool.worker.TestWorker;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class GatewayTest {
    private static final int MAX_BODY = 10_000;

    @TempDir
    private Path state;

    @AutoClose
    private final RawServer board = new RawServer();

    @AutoClose
    private TestWorker worker;

    @BeforeEach
    void startWorker() {
        worker = TestWorker.start(board.url(), state, setup -> setup.maxBodyBytes = MAX_BODY);
    }

    @ParameterizedTest
    @CsvSource({
        "503,Retry-After: 0",
        "503,Retry-After: 99999999999999999999",
        "429,Retry-After: 1",
        "408,X: y",
        "421,X: y",
        "401,WWW-Authenticate: Basic"
    })
    void noAnswerMakesTheClientAskAgain(int status, String header) {
        board.answer(RawServer.response(status, header));
        Permit permit = worker.permit(GET);

        assertThat(worker.post("/thread", "{}").describe()).isEqualTo("HTTP " + status);
        assertThat(worker.get(permit, "/").describe()).isEqualTo("HTTP " + status);
        assertRequestsAndPermits(2);
    }

    @Test
    void aServerThatClosesEarlyIsNotAskedAgain() {
        Permit permit = worker.permit(GET);

        assertThat(worker.post("/thread", "{}")).isInstanceOf(Outcome.Lost.class);
        assertThat(worker.get(permit, "/")).isInstanceOf(Outcome.Lost.class);
        assertRequestsAndPermits(2);
        assertThat(worker.signals)
                .extracting(BackoffSignal::kind)
                .containsExactly(BackoffSignal.Kind.BROKEN, BackoffSignal.Kind.BROKEN);
        assertThat(worker.commands()
                        .zrangeWithScores(worker.redis.key(Key.BUDGET_GET), 0, 0)
                        .get(0)
                        .getScore())
                .as("an unanswered token counts from its deadline plus a window")
                .isGreaterThanOrEqualTo(permit.grantedMs() + 90_000.0);
    }

    @Test
    void aConnectionThatTheServerClosedIsNeverReused() {
        board.answer(RawServer.response(200, "Connection: keep-alive"));
        for (int i = 0; i < 5; i++) {
            assertThat(worker.post("/thread", "{\"n\":\"ж\"}").describe()).isEqualTo("HTTP 200");
        }

        assertRequestsAndPermits(5);
        assertThat(board.requests().get(0))
                .contains("Content-Type: application/json")
                .endsWith("{\"n\":\"ж\"}");
    }

    @Test
    void aPermitBuysNoSecondRequest() {
        board.answer(RawServer.response(200));
        Permit permit = worker.permit(GET);
        worker.get(permit, "/");

        assertThat(worker.get(permit, "/")).isInstanceOf(Outcome.NotSent.class);
        assertRequestsAndPermits(1);
        assertThat(worker.signals).isEmpty();
    }

    @Test
    void aPermitIsNeverUsedLate() {
        try (TestWorker slow =
                TestWorker.start(board.url(), state, setup -> setup.requestTimeout = Duration.ofMillis(50))) {
            Permit permit = slow.permit(GET);
            TestWorker.eventually().until(() -> permit.remaining().isNegative());

            assertThat(slow.get(permit, "/")).isInstanceOf(Outcome.NotSent.class);
            assertThat(board.requests()).isEmpty();
            assertThat(slow.signals).isEmpty();
        }
    }

    @Test
    void theDeadlineCoversABodyThatDrips() {
        board.answer((request, out) -> {
            out.write(RawServer.head(200, "Content-Length: 1000"));
            for (int i = 0; i < 1000; i++) {
                out.write('x');
                Thread.sleep(20);
            }
        });
        try (TestWorker hurried =
                TestWorker.start(board.url(), state, setup -> setup.requestTimeout = Duration.ofSeconds(2))) {
            assertThat(hurried.get("/")).isEqualTo(new Outcome.Lost("timed out"));
            assertThat(board.requests()).hasSize(1);
        }
    }

    @Test
    void aBodyThatIsCutShortIsNoAnswer() {
        board.answer(RawServer.head(200, "Content-Length: 10"));
        assertThat(worker.get("/")).isInstanceOf(Outcome.Lost.class);
        assertRequestsAndPermits(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1234})
    void a304HasNoBodyWhateverItsHeadersSayOfTheOneItStandsFor(int length) {
        board.answer(RawServer.head(304, "Content-Encoding: gzip", "Content-Length: " + length));

        assertThat(worker.get("/").describe()).isEqualTo("HTTP 304");
        assertThat(worker.signals).isEmpty();
    }

    @Test
    void aRequestNamesThePoolAndTakesGzip() throws IOException {
        board.answer(RawServer.response(200, gzipped(MAX_BODY), "Content-Encoding: gzip"));

        assertThat(((Outcome.Answered) worker.get("/")).body()).hasSize(MAX_BODY);
        assertThat(board.requests().get(0)).contains("User-Agent: " + TestWorker.USER_AGENT, "Accept-Encoding: gzip");
    }

    @Test
    void theBodyLimitCountsAfterDecompression() throws IOException {
        board.answer(RawServer.response(200, gzipped(MAX_BODY + 1), "Content-Encoding: gzip"));

        Outcome outcome = worker.get("/");
        assertThat(outcome).isInstanceOf(Outcome.Unusable.class);
        assertThat(outcome.describe()).contains("--max-body");
    }

    @ParameterizedTest
    @ValueSource(ints = {301, 302, 303, 307, 308})
    void aGetPaysForEachHopWithinTheOrigin(int status) {
        board.answer((request, out) -> out.write(
                request.startsWith("GET /new ")
                        ? RawServer.response(200)
                        : RawServer.response(status, "Location: /new")));

        assertThat(worker.get("/old").describe()).isEqualTo("HTTP 200");
        assertRequestsAndPermits(2);
    }

    @Test
    void aRedirectLoopEnds() {
        board.answer(RawServer.response(302, "Location: /again"));
        assertThat(worker.get("/")).isInstanceOf(Outcome.Unusable.class);
        assertRequestsAndPermits(6);
    }

    @Test
    void aPostFollowsNoRedirect() {
        board.answer(RawServer.response(307, "Location: /new"));
        assertThat(worker.post("/old", "{}").describe()).contains(board.url() + "/new");
        assertRequestsAndPermits(1);
    }

    @Test
    void aRedirectToAnotherOriginIsAnErrorThatNamesIt() throws IOException {
        try (RawServer elsewhere = new RawServer()) {
            board.answer(RawServer.response(301, "Location: " + elsewhere.url() + "/moved?key=hunter2"));

            assertThat(worker.get("/").describe())
                    .contains(elsewhere.url() + "/moved", "--board")
                    .doesNotContain("hunter2");
            assertThat(elsewhere.requests()).isEmpty();
            assertRequestsAndPermits(1);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "429,X: y,true,false",
        "500,X: y,true,true",
        "503,Retry-After: 3600,true,true",
        "200,Retry-After: 3600,true,false",
        "403,Content-Type: application/json,false,false",
        "403,X: y,true,false"
    })
    void anAnswerHoldsTheMethodsThatItSpeaksFor(int status, String header, boolean getHeld, boolean postHeld) {
        board.answer(RawServer.response(status, header));
        worker.get("/");

        assertThat(worker.ask(GET) instanceof Grant.Denied).isEqualTo(getHeld);
        assertThat(worker.ask(POST) instanceof Grant.Denied).isEqualTo(postHeld);
    }

    @Test
    void theBoardsWaitIsInRedisBeforeTheBodyIsRead() throws Exception {
        CountDownLatch recorded = new CountDownLatch(1);
        board.answer((request, out) -> {
            out.write(RawServer.head(429, "Retry-After: 86400", "Content-Length: 1"));
            recorded.await();
        });
        Permit permit = worker.permit(GET);
        CompletableFuture<Outcome> outcome = CompletableFuture.supplyAsync(() -> worker.get(permit, "/"));

        TestWorker.eventually().until(() -> worker.hash(Key.BACKOFF_GET).containsKey("until_ms"));
        assertThat(outcome).isNotDone();
        recorded.countDown();
        assertThat(outcome.get()).isInstanceOf(Outcome.Lost.class);
        assertThat(Long.parseLong(worker.hash(Key.BACKOFF_GET).get("until_ms")))
                .isGreaterThan(permit.grantedMs() + 86_400_000);
        assertThat(worker.signals).hasSize(1);
    }

    private void assertRequestsAndPermits(int count) {
        assertThat(board.requests()).hasSize(count);
        assertThat(worker.permitsInUse()).isEqualTo(count);
    }

    private static byte[] gzipped(int length) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (GZIPOutputStream gzip = new GZIPOutputStream(bytes)) {
            gzip.write(new byte[length]);
        }
        return bytes.toByteArray();
    }
}
