package io.boardpool.worker.board;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.backoff.BackoffSignal;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Generation;
import io.boardpool.testkit.Await;
import io.boardpool.worker.RawServer;
import io.boardpool.worker.fixture.TestPool;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class GatewayTest {
    private static final int MAX_BODY = 10_000;

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    @AutoClose
    private final RawServer board = new RawServer();

    private final RecordingGateway gateway = gateway("--max-body=" + MAX_BODY + "B");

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
        Permit permit = gateway.permit(GET);

        assertThat(gateway.post("/thread", "{}").describe()).isEqualTo("HTTP " + status);
        assertThat(gateway.get(permit, "/").describe()).isEqualTo("HTTP " + status);
        assertRequestsAndPermits(2);
    }

    @Test
    void aServerThatClosesEarlyIsNotAskedAgain() {
        Permit permit = gateway.permit(GET);

        assertThat(gateway.post("/thread", "{}")).isInstanceOf(Outcome.Lost.class);
        assertThat(gateway.get(permit, "/")).isInstanceOf(Outcome.Lost.class);
        assertRequestsAndPermits(2);
        assertThat(gateway.signals)
                .extracting(BackoffSignal::kind)
                .containsExactly(BackoffSignal.Kind.BOARD_DOWN, BackoffSignal.Kind.BOARD_DOWN);
        assertThat(pool.redis()
                        .zrangeWithScores(pool.key(Key.BUDGET_GET), 0, 0)
                        .get(0)
                        .getScore())
                .as("an unanswered token counts from its deadline plus a window")
                .isGreaterThanOrEqualTo(permit.grantedMs() + 90_000.0);
    }

    @Test
    void aConnectionThatTheServerClosedIsNeverReused() {
        board.answer(RawServer.response(200, "Connection: keep-alive"));
        for (int i = 0; i < 5; i++) {
            assertThat(gateway.post("/thread", "{\"n\":\"ж\"}").describe()).isEqualTo("HTTP 200");
        }

        assertRequestsAndPermits(5);
        assertThat(board.requests().get(0))
                .contains("Content-Type: application/json")
                .endsWith("{\"n\":\"ж\"}");
    }

    @Test
    void aPermitBuysNoSecondRequest() {
        board.answer(RawServer.response(200));
        Permit permit = gateway.permit(GET);
        gateway.get(permit, "/");

        assertThat(gateway.get(permit, "/")).isInstanceOf(Outcome.NotSent.class);
        assertRequestsAndPermits(1);
        assertThat(gateway.signals).isEmpty();
    }

    @Test
    void aPermitIsNeverUsedLate() {
        Permit permit = gateway.permit(GET);
        pool.clock.advance(Duration.ofSeconds(31));

        assertThat(gateway.get(permit, "/")).isInstanceOf(Outcome.NotSent.class);
        assertThat(board.requests()).isEmpty();
        assertThat(gateway.signals).isEmpty();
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
        assertThat(gateway("--request-timeout=2s").get("/")).isEqualTo(new Outcome.Lost("timed out"));
        assertThat(board.requests()).hasSize(1);
    }

    @Test
    void aBodyThatIsCutShortIsNoAnswer() {
        board.answer(RawServer.head(200, "Content-Length: 10"));
        assertThat(gateway.get("/")).isInstanceOf(Outcome.Lost.class);
        assertRequestsAndPermits(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1234})
    void a304HasNoBodyWhateverItsHeadersSayOfTheOneItStandsFor(int length) {
        board.answer(RawServer.head(304, "Content-Encoding: gzip", "Content-Length: " + length));

        assertThat(gateway.get("/").describe()).isEqualTo("HTTP 304");
        assertThat(gateway.signals).isEmpty();
    }

    @Test
    void aRequestNamesThePoolAndTakesGzip() throws IOException {
        board.answer(RawServer.response(200, gzipped(MAX_BODY), "Content-Encoding: gzip"));

        assertThat(((Outcome.Answered) gateway.get("/")).body()).hasSize(MAX_BODY);
        assertThat(board.requests().get(0))
                .contains("Accept-Encoding: gzip")
                .containsPattern("User-Agent: boardpool/\\S+ \\(\\+nobody\\)");
    }

    @Test
    void theBodyLimitCountsAfterDecompression() throws IOException {
        board.answer(RawServer.response(200, gzipped(MAX_BODY + 1), "Content-Encoding: gzip"));

        Outcome outcome = gateway.get("/");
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

        assertThat(gateway.get("/old").describe()).isEqualTo("HTTP 200");
        assertRequestsAndPermits(2);
    }

    @Test
    void aRedirectLoopEnds() {
        board.answer(RawServer.response(302, "Location: /again"));
        assertThat(gateway.get("/")).isInstanceOf(Outcome.Unusable.class);
        assertRequestsAndPermits(6);
    }

    @Test
    void aPostFollowsNoRedirect() {
        board.answer(RawServer.response(307, "Location: /new"));
        assertThat(gateway.post("/old", "{}").describe()).contains(board.url() + "/new");
        assertRequestsAndPermits(1);
    }

    @Test
    void aRedirectToAnotherOriginIsAnErrorThatNamesIt() throws IOException {
        try (RawServer elsewhere = new RawServer()) {
            board.answer(RawServer.response(301, "Location: " + elsewhere.url() + "/moved?key=hunter2"));

            assertThat(gateway.get("/").describe())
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
        gateway.get("/");

        assertThat(gateway.ask(GET) instanceof Grant.Denied).isEqualTo(getHeld);
        assertThat(gateway.ask(POST) instanceof Grant.Denied).isEqualTo(postHeld);
    }

    @Test
    void theBoardsWaitIsInRedisBeforeTheBodyIsRead() throws Exception {
        CountDownLatch recorded = new CountDownLatch(1);
        board.answer((request, out) -> {
            out.write(RawServer.head(429, "Retry-After: 86400", "Content-Length: 1"));
            recorded.await();
        });
        Permit permit = gateway.permit(GET);
        CompletableFuture<Outcome> outcome = CompletableFuture.supplyAsync(() -> gateway.get(permit, "/"));

        Await.eventually().until(() -> pool.hash(Key.BACKOFF_GET).containsKey("until_ms"));
        assertThat(outcome).isNotDone();
        recorded.countDown();
        assertThat(outcome.get()).isInstanceOf(Outcome.Lost.class);
        assertThat(Long.parseLong(pool.hash(Key.BACKOFF_GET).get("until_ms")))
                .isGreaterThan(permit.grantedMs() + 86_400_000);
        assertThat(gateway.signals).hasSize(1);
    }

    private RecordingGateway gateway(String flag) {
        return new RecordingGateway(pool.stepped("--board=" + board.url(), flag));
    }

    private void assertRequestsAndPermits(int count) {
        assertThat(board.requests()).hasSize(count);
        assertThat(pool.permitsInUse()).isEqualTo(count);
    }

    private static byte[] gzipped(int length) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (GZIPOutputStream gzip = new GZIPOutputStream(bytes)) {
            gzip.write(new byte[length]);
        }
        return bytes.toByteArray();
    }
}
