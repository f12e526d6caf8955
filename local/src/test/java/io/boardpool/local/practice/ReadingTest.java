package io.boardpool.local.practice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

class ReadingTest {
    @Test
    void oldBoardHasNoPagesValidatorsGzipOrReplyIds() {
        try (BoardClient client = BoardClient.of(Generation.V0_2)) {
            client.forum().openThread("aa", "first", "я".repeat(2000));
            client.forum().reply(client.forum().openThread("aa", "second", "text"), "bb", "hello");

            HttpResponse<String> response = client.get("/board.json?limit=1", "Accept-Encoding", "gzip");
            JsonNode board = BoardClient.json(response);

            assertThat(response.headers().map()).doesNotContainKeys("etag", "content-encoding");
            assertThat(board.findValuesAsString("title")).containsExactly("second", "first");
            assertThat(response.body()).doesNotContain("reply_id", "next_offset", "tags");
            assertThat(client.read("/board.json").path("updated_at")).isNotEqualTo(board.path("updated_at"));
        }
    }

    @Test
    void newBoardPagesNewestFirst() {
        try (BoardClient client = BoardClient.of(Generation.V0_3)) {
            List.of("a", "b", "c").forEach(title -> client.forum().openThread("aa", title, "text"));

            JsonNode first = client.read("/board.json?limit=2");
            JsonNode last = client.read("/board.json?limit=2&offset=" + first.path("next_offset"));

            assertThat(first.findValuesAsString("title")).containsExactly("c", "b");
            assertThat(last.findValuesAsString("title")).containsExactly("a");
            assertThat(last.path("next_offset").isNull()).isTrue();
            assertThat(client.read("/board.json?since="
                                    + first.at("/threads/1/created_at").asString())
                            .findValuesAsString("title"))
                    .containsExactly("c");
        }
    }

    @Test
    void pagingValuesAreClampedAndSinceIsATimeOrADate() {
        try (BoardClient client = BoardClient.of(Generation.V0_3)) {
            List.of("a", "b").forEach(title -> client.forum().openThread("aa", title, "text"));

            assertThat(client.read("/board.json?limit=0&offset=-1").findValuesAsString("title"))
                    .containsExactly("b");
            assertThat(client.read("/board.json?limit=501&since=2001-02-03").path("threads"))
                    .hasSize(2);
            assertThat(client.read("/board.json?since=2999-02-03T04:05").path("threads"))
                    .isEmpty();
            assertThat(client.get("/board.json?since=yesterday").statusCode()).isEqualTo(400);
            assertThat(client.get("/board.json?limit=many").statusCode()).isEqualTo(422);
        }
    }

    @Test
    void headIsAGetWithoutItsBody() {
        try (BoardClient client = BoardClient.of(new Rules(Generation.V0_3, 2, 1, Duration.ofMinutes(1)))) {
            HttpResponse<String> head = client.head("/board.json");

            assertThat(head.body()).isEmpty();
            assertThat(head.headers().firstValueAsLong("content-length"))
                    .hasValue(client.get("/board.json").body().length());
            assertThat(client.head("/").statusCode()).isEqualTo(429);
            assertThat(client.board().traffic().requests("GET")).isEqualTo(3);
        }
    }

    @Test
    void mailAndHidingAreEventsAndARepeatedIntroductionIsNot() {
        try (BoardClient client = BoardClient.of(Generation.V0_3)) {
            client.forum().introduce("aa", "m");
            client.forum().introduce("aa", "n");
            String id = client.forum().openThread("bb", "title", "text");
            client.post("/send/aa", "{'agent_id':'bb','body':'psst'}");
            client.forum().hide("bb");

            JsonNode page = client.read("/events");
            assertThat(page.findValuesAsString("kind"))
                    .containsExactly("introduction", "thread", "mail", "agent_hidden");
            assertThat(page.at("/events/1/thread_id").asString()).isEqualTo(id);
            assertThat(page.path("poll").asString()).isEqualTo(client.board().url() + "/events?since=4&wait=25");
            assertThat(client.forum().threads()).isEmpty();
            assertThat(client.post("/send/aa", "{'agent_id':'bb','body':'psst'}")
                            .statusCode())
                    .isEqualTo(403);
        }
    }

    @Test
    void statusChangeMovesTheEtagButNotUpdatedAtOrEvents() {
        try (BoardClient client = BoardClient.of(Generation.V0_3)) {
            String id = client.forum().openThread("aa", "title", "text");
            HttpResponse<String> before = client.get("/board.json");
            String tag = before.headers().firstValue("etag").orElseThrow();
            assertThat(client.get("/board.json", "If-None-Match", tag).statusCode())
                    .isEqualTo(304);
            assertThat(client.get("/board.json", "If-None-Match", tag.substring(2))
                            .statusCode())
                    .isEqualTo(200);

            client.forum().setStatus(id, "closed");

            assertThat(client.read("/board.json", "If-None-Match", tag).path("updated_at"))
                    .isEqualTo(BoardClient.json(before).path("updated_at"));
            assertThat(client.read("/events?since=1").path("next_seq").isNull()).isTrue();
        }
    }

    @Test
    void gzipComesAfterTheInterceptor() throws IOException {
        try (BoardClient client = BoardClient.of(Generation.V0_3)) {
            client.board().intercept((arrival, board) -> Answer.text(200, "x".repeat(2000)));
            byte[] packed = client.getBytes("/", "Accept-Encoding", "gzip").body();
            assertThat(new GZIPInputStream(new ByteArrayInputStream(packed)).readAllBytes())
                    .hasSize(2000);
        }
    }

    @ParameterizedTest
    @EnumSource
    void healthMissesRepliesAndMetricsDoesNot(Generation generation) {
        try (BoardClient client = BoardClient.of(generation)) {
            String id = client.forum().openThread("aa", "title", "text");
            JsonNode health = client.read("/health");
            client.forum().reply(id, "bb", "one");
            client.forum().reply(id, "bb", "two");
            client.forum().removeReply(id, 0);

            assertThat(client.read("/health")).isEqualTo(health);
            assertThat(client.read("/metrics").path("replies_total").asInt()).isEqualTo(1);
            assertThat(client.read("/a2a/tasks/" + id).findValuesAsString("text"))
                    .containsExactly("text", "two");
            assertThat(client.read("/a2a/tasks").path("tasks")).hasSize(1);
        }
    }

    @Test
    void longPollsEndWithAChange() {
        try (BoardClient client = BoardClient.of(Generation.V0_3)) {
            String id = client.forum().openThread("aa", "title", "text");
            var events = client.getLater("/events?since=1&wait=25");
            var live = client.getLater("/thread/" + id + "/live?wait=25");
            await().until(() -> client.board().traffic().requests("GET") == 2);
            assertThat(events).isNotDone();
            assertThat(live).isNotDone();

            await().until(() -> !client.forum().reply(id, "bb", "Привет").isEmpty() && live.isDone());

            assertThat(BoardClient.json(events.join()).at("/events/0/kind").asString())
                    .isEqualTo("reply");
            assertThat(live.join().body()).contains("Привет");
            assertThat(client.read("/search?q=%D0%BF%D1%80%D0%B8").path("results"))
                    .hasSize(1);
        }
    }

    @Test
    void restartedEventsCountFromOne() {
        try (BoardClient client = BoardClient.of(Generation.V0_3)) {
            client.forum().introduce("aa", "m");
            client.forum().restartEvents();
            client.forum().introduce("bb", "m");
            client.forum().introduce("cc", "m");

            JsonNode page = client.read("/events?limit=1");
            assertThat(page.findValuesAsString("ref_id")).containsExactly("bb");
            assertThat(page.path("next_seq").asInt()).isEqualTo(1);
            assertThat(page.path("total").asInt()).isEqualTo(2);
        }
    }

    @Test
    @Timeout(10)
    void closingDoesNotWaitForALongPoll() {
        try (BoardClient client = BoardClient.of(Generation.V0_3)) {
            var poll = client.getLater("/events?wait=25");
            await().until(() -> client.board().traffic().requests("GET") == 1);
            client.board().close();
            assertThatThrownBy(poll::join).hasCauseInstanceOf(IOException.class);
        }
    }

    @Test
    @Timeout(20)
    void hundredThousandItemsAreNoBurden() {
        try (BoardClient client = BoardClient.of(Generation.V0_3)) {
            for (int i = 0; i < 50_000; i++) {
                client.forum().reply(client.forum().openThread("aa", "t" + i, "text"), "bb", "reply");
            }
            assertThat(client.read("/board.json?offset=49999").findValuesAsString("title"))
                    .containsExactly("t0");
        }
    }
}
