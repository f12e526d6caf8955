package io.boardpool.worker.board;

import static io.boardpool.common.internal.Method.GET;
import static io.boardpool.common.internal.Method.POST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.backoff.BackoffSignal;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.RawServer;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a cache or an edge adds to the board's answers. */
class EdgeTest {
    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    @AutoClose
    private final RawServer board = new RawServer();

    private final SteppedWorker worker = pool.stepped("--board=" + board.url(), "--get-limit=20", "--post-limit=20");
    private final RecordingGateway gateway = new RecordingGateway(worker);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            403 | Retry-After: 60         | {"detail":"later"}          | true
            403 | X: y                    | {"retry_after":60}          | true
            403 | X: y                    | <html>Just a moment</html>  | true
            403 | Content-Type: text/html | ''                          | true
            403 | cf-mitigated: challenge | {}                          | true
            403 | X: y                    | ''                          | true
            403 | X: y                    | {"message":"Forbidden"}     | true
            403 | Retry-After: 0          | {"detail":"later"}          | true
            403 | X: y                    | {"detail":"not the author"} | false
            404 | X: y                    | <html>Not found</html>      | false
            """)
    void aRefusalThatIsNotTheBoardsVerdictHoldsItsMethod(int status, String header, String body, boolean holds) {
        board.answer(RawServer.response(status, body.getBytes(UTF_8), header));

        assertThat(((Outcome.Answered) gateway.post("/thread", "{}")).isTurnedAway())
                .isEqualTo(holds);
        assertThat(gateway.signals)
                .extracting(BackoffSignal::kind)
                .filteredOn(BackoffSignal.Kind.REFUSED::equals)
                .hasSize(holds ? 1 : 0);
        assertThat(gateway.ask(POST) instanceof Grant.Denied).isEqualTo(holds);
        assertThat(gateway.ask(GET)).isInstanceOf(Grant.Granted.class);
    }

    @ParameterizedTest
    @CsvSource({"200, false", "429, true"})
    void aQuotaThatIsOldByItsDateAloneHoldsNothingUnlessItRefuses(int status, boolean holds) {
        board.answer(RawServer.response(200, "Date: Wed, 18 May 2033 03:32:20 GMT"));
        gateway.get("/");
        board.answer(RawServer.response(status, "Date: Wed, 18 May 2033 03:22:20 GMT", "RateLimit: \"a\";r=0;t=300"));
        gateway.get("/");

        assertThat(gateway.ask(POST) instanceof Grant.Denied).isEqualTo(holds);
    }

    @Test
    void aByteOrderMarkHidesNoWait() {
        board.answer(RawServer.response(429, "\uFEFF{\"retry_after\":90000}".getBytes(UTF_8)));
        assertThat(((Outcome.Answered) gateway.get("/")).boardWait()).isEqualTo(Duration.ofHours(25));
    }

    @Test
    void aPolicyThatBothMethodsMeetCountsThemTogether() {
        board.answer(RawServer.response(200, "RateLimit-Policy: \"all\";q=6;w=240"));
        gateway.get("/");
        gateway.post("/thread", "{}");
        gateway.post("/thread", "{}");

        assertThat(drain(GET)).isEqualTo(3);
        assertThat(((Grant.Denied) gateway.ask(POST)).estimate())
                .isBetween(Duration.ofSeconds(200), Duration.ofSeconds(241));
    }

    @Test
    void aPolicyThatAReadMetCountsPostsUntilOnesAnswerShowsOtherwise() {
        board.answer(RawServer.response(200, "RateLimit-Policy: \"reads\";q=3;w=240"));
        gateway.get("/");
        assertThat(worker.summary().get("post_tokens")).contains("2 free of 3");

        board.answer(RawServer.response(200));
        gateway.post("/thread", "{}");
        assertThat(drain(POST)).isEqualTo(19);
        assertThat(drain(GET)).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            RateLimit: "all";r=5;t=9    | RateLimit: "all";r=0;t=600                  | true
            X: y                        | RateLimit: "all";r=0;t=600                  | true
            X: y                        | RateLimit: limit=9, remaining=0, reset=600  | true
            RateLimit: "reads";r=5;t=9  | RateLimit: "writes";r=0;t=600               | false
            """)
    void aQuotaThatAPostUsedUpHoldsTheReadsOfItsPolicy(String onRead, String onPost, boolean holdsReads) {
        board.answer(RawServer.response(200, onRead));
        gateway.get("/");
        board.answer(RawServer.response(200, onPost));
        gateway.post("/thread", "{}");

        assertThat(((Grant.Denied) gateway.ask(POST)).estimate()).isGreaterThan(Duration.ofMinutes(9));
        assertThat(gateway.ask(GET) instanceof Grant.Denied).isEqualTo(holdsReads);
    }

    @Test
    void aCachedCopyNeitherHoldsThePoolForAQuotaLongRenewedNorReplacesANewerPolicy() {
        board.answer(RawServer.response(200, "RateLimit-Policy: 5;w=60"));
        gateway.get("/");
        board.answer(RawServer.response(200, "RateLimit-Policy: 9;w=60", "RateLimit: \"a\";r=0;t=60", "Age: 120"));
        gateway.get("/");

        assertThat(pool.hash(Key.BACKOFF_GET)).isEmpty();
        assertThat(drain(GET)).isEqualTo(3);
    }

    private long drain(Method method) {
        return Stream.generate(() -> gateway.ask(method))
                .takeWhile(Grant.Granted.class::isInstance)
                .count();
    }
}
