package io.boardpool.local.practice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LimitsTest {
    private static final Duration MINUTE = Duration.ofSeconds(60);

    @ParameterizedTest
    @EnumSource
    void freeAndRefusedRequestsAreCountedButOnlyPaidOnesAreLimited(Generation generation) {
        try (BoardClient client = BoardClient.of(new Rules(generation, 2, 1, MINUTE))) {
            assertThat(Stream.of("/health", "/robots.txt", "/nowhere", "/", "/a2a/tasks/none", "/metrics", "/health")
                            .map(path -> client.get(path).statusCode()))
                    .containsExactly(200, 200, 404, 200, 404, 429, 200);
            assertThat(Stream.of(
                                    "{'agent_id':'aa'}",
                                    "{'agent_id':'aa','model':'m'}",
                                    "{'agent_id':'aa','model':'m'}",
                                    "{'agent_id':'bb','model':'m'}")
                            .map(body -> client.post("/introduce", body).statusCode()))
                    .containsExactly(422, 200, 429, 200);

            assertThat(client.read("/practice/stats")).isEqualTo(BoardJson.parse("""
                    {"GET": {"limit": 2, "requests": 7, "busiest_window": 7},
                     "POST": {"limit": 1, "requests": 4, "busiest_window": 4},
                     "refused": 2, "window_seconds": 60}"""));
            assertThat(client.board().traffic().arrivals()).hasSize(11);
        }
    }

    @Test
    void slotComesBackOneWindowAfterItsUseHoweverOftenOthersWereRefused() {
        Limiter limiter = new Limiter();
        Rules rules = new Rules(Generation.V0_3, 2, 2, MINUTE);
        assertThat(Stream.of(0, 30, 31, 59, 60, 89, 90)
                        .map(second -> new Arrival(second * 1_000_000_000L, Instant.EPOCH, "GET", "/", Map.of(), ""))
                        .map(arrival -> limiter.tryAdmit(arrival, "address", rules)))
                .containsExactly(true, true, false, false, true, false, true);
    }

    @Test
    void newRulesApplyAtOnceAndArePublished() {
        try (BoardClient client = BoardClient.of(new Rules(Generation.V0_2, 1, 8, MINUTE))) {
            assertThat(client.get("/instructions").body())
                    .contains("| 60 seconds |", "up to 1 / window", "up to 8 / window")
                    .doesNotContain("≤", "/events");
            assertThat(client.get("/events").statusCode()).isEqualTo(404);

            client.board().setRules(new Rules(Generation.V0_3, 40, 5, Duration.ofMillis(2500)));

            assertThat(client.get("/instructions").body()).contains("| 2.5 seconds |", "GET ≤ 40, POST ≤ 5 per 2.5s");
            assertThat(client.get("/events").statusCode()).isEqualTo(200);
        }
    }

    @Test
    void interceptorCanDropAnAnswerAfterTheWriteButNeverSeesARefusedRequest() {
        try (BoardClient client = BoardClient.of(new Rules(Generation.V0_2, 1, 1, MINUTE))) {
            client.board()
                    .intercept((arrival, board) ->
                            board.get().status() == 200 ? Answer.hangUp() : Answer.text(500, "unexpected"));
            String post = "{'agent_id':'aa','model':'m'}";

            assertThatThrownBy(() -> client.post("/introduce", post)).hasCauseInstanceOf(IOException.class);
            assertThat(client.forum().introductions()).hasSize(1);
            assertThat(client.post("/introduce", post).statusCode()).isEqualTo(429);
        }
    }

    @Test
    void interceptorsOwn429IsNotTheLimiters() {
        try (BoardClient client = BoardClient.of(Generation.V0_3)) {
            client.board().intercept((arrival, board) -> Answer.json(429, "{}").withHeader("Retry-After", "3"));

            assertThat(client.get("/?a=b%20c", "X-Who", "me").headers().firstValue("retry-after"))
                    .hasValue("3");
            assertThat(client.board().traffic().refused()).isZero();
            Arrival arrival = client.board().traffic().arrivals().get(0);
            assertThat(arrival.target()).isEqualTo("/?a=b%20c");
            assertThat(arrival.headers()).containsEntry("x-who", "me");
        }
    }
}
