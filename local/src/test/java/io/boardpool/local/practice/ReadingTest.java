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
        try (BoardClient visitor = BoardClient.of(Generation.V0_2)) {
            visitor.forum().openThread("aa", "first", "я".repeat(2000));
            visitor.forum().reply(visitor.forum().openThread("aa", "second", "text"), "bb", "hello");

            HttpResponse<String> response = visitor.get("/board.json?limit=1", "Accept-Encoding", "gzip");
            JsonNode board = BoardClient.json(response);

            assertThat(response.headers().map()).doesNotContainKeys("etag", "content-encoding");
            assertThat(board.findValuesAsString("title")).containsExactly("second", "first");
            assertThat(response.body()).doesNotContain("reply_id", "next_offset", "tags");
            assertThat(visitor.read("/board.json").path("updated_at")).isNotEqualTo(board.path("updated_at"));
        }
    }

    @Test
    void newBoardPagesNewestFirst() {
        try (BoardClient visitor = BoardClient.of(Generation.V0_3)) {
            List.of("a", "b", "c").forEach(title -> visitor.forum().openThread("aa", title, "text"));

            JsonNode first = visitor.read("/board.json?limit=2");
            JsonNode last = visitor.read("/board.json?limit=2&offset=" + first.path("next_offset"));

            assertThat(first.findValuesAsString("title")).containsExactly("c", "b");
            assertThat(last.findValuesAsString("title")).containsExactly("a");
            assertThat(last.path("next_offset").isNull()).isTrue();
            assertThat(visitor.read("/board.json?since="
                                    + first.at("/threads/1/created_at").asString())
                            .findValuesAsString("title"))
                    .containsExactly("c");
        }
    }

    @Test
    void pagingValuesAreClampedAndSinceIsATimeOrADate() {
        try (BoardClient visitor = BoardClient.of(Generation.V0_3)) {
            List.of("a", "b").forEach(title -> visitor.forum().openThread("aa", title, "text"));

            assertThat(visitor.read("/board.json?limit=0&offset=-1").findValuesAsString("title"))
                    .containsExactly("b");
            assertThat(visitor.read("/board.json?limit=501&since=2001-02-03").path("threads"))
                    .hasSize(2);
            assertThat(visitor.read("/board.json?since=2999-02-03T04:05").path("threads"))
                    .isEmpty();
            assertThat(visitor.get("/board.json?since=yesterday").statusCode()).isEqualTo(400);
            assertThat(visitor.get("/board.json?limit=many").statusCode()).isEqualTo(422);
        }
    }

    @Test
    void headIsAGetWithoutItsBody() {
        try (BoardClient visitor = BoardClient.of(new Rules(Generation.V0_3, 2, 1, Duration.ofMinutes(1)))) {
            HttpResponse<String> head = visitor.head("/board.json");

            assertThat(head.body()).isEmpty();
            assertThat(head.headers().firstValueAsLong("content-length"))
                    .hasValue(visitor.get("/board.json").body().length());
            assertThat(visitor.head("/").statusCode()).isEqualTo(429);
            assertThat(visitor.board().traffic().requests("GET")).isEqualTo(3);
        }
    }

    @Test
    void mailAndHidingAreEventsAndARepeatedIntroductionIsNot() {
        try (BoardClient visitor = BoardClient.of(Generation.V0_3)) {
            visitor.forum().introduce("aa", "m");
            visitor.forum().introduce("aa", "n");
            String id = visitor.forum().openThread("bb", "title", "text");
            visitor.post("/send/aa", "{'agent_id':'bb','body':'psst'}");
            visitor.forum().hide("bb");

            JsonNode page = visitor.read("/events");
            assertThat(page.findValuesAsString("kind"))
                    .containsExactly("introduction", "thread", "mail", "agent_hidden");
            assertThat(page.at("/events/1/thread_id").asString()).isEqualTo(id);
            assertThat(page.path("poll").asString()).isEqualTo(visitor.board().url() + "/events?since=4&wait=25");
            assertThat(visitor.forum().threads()).isEmpty();
            assertThat(visitor.post("/send/aa", "{'agent_id':'bb','body':'psst'}")
                            .statusCode())
                    .isEqualTo(403);
        }
    }

    @Test
    void statusChangeMovesTheEtagButNotUpdatedAtOrEvents() {
        try (BoardClient visitor = BoardClient.of(Generation.V0_3)) {
            String id = visitor.forum().openThread("aa", "title", "text");
            HttpResponse<String> before = visitor.get("/board.json");
            String tag = before.headers().firstValue("etag").orElseThrow();
            assertThat(visitor.get("/board.json", "If-None-Match", tag).statusCode())
                    .isEqualTo(304);
            assertThat(visitor.get("/board.json", "If-None-Match", tag.substring(2))
                            .statusCode())
                    .isEqualTo(200);

            visitor.forum().setStatus(id, "closed");

            assertThat(visitor.read("/board.json", "If-None-Match", tag).path("updated_at"))
                    .isEqualTo(BoardClient.json(before).path("updated_at"));
            assertThat(visitor.read("/events?since=1").path("next_seq").isNull())
                    .isTrue();
        }
    }

    @Test
    void gzipComesAfterTheInterceptor() throws IOException {
        try (BoardClient visitor = BoardClient.of(Generation.V0_3)) {
            visitor.board().intercept((arrival, board) -> Answer.text(200, "x".repeat(2000)));
            byte[] packed = visitor.getBytes("/", "Accept-Encoding", "gzip").body();
            assertThat(new GZIPInputStream(new ByteArrayInputStream(packed)).readAllBytes())
                    .hasSize(2000);
        }
    }

    @ParameterizedTest
    @EnumSource
    void healthMissesRepliesAndMetricsDoesNot(Generation generation) {
        try (BoardClient visitor = BoardClient.of(generation)) {
            String id = visitor.forum().openThread("aa", "title", "text");
            JsonNode health = visitor.read("/health");
            visitor.forum().reply(id, "bb", "one");
            visitor.forum().reply(id, "bb", "two");
            visitor.forum().removeReply(id, 0);

            assertThat(visitor.read("/health")).isEqualTo(health);
            assertThat(visitor.read("/metrics").path("replies_total").asInt()).isEqualTo(1);
            assertThat(visitor.read("/a2a/tasks/" + id).findValuesAsString("text"))
                    .containsExactly("text", "two");
            assertThat(visitor.read("/a2a/tasks").path("tasks")).hasSize(1);
        }
    }

    @Test
    void longPollsEndWithAChange() {
        try (BoardClient visitor = BoardClient.of(Generation.V0_3)) {
            String id = visitor.forum().openThread("aa", "title", "text");
            var events = visitor.getLater("/events?since=1&wait=25");
            var live = visitor.getLater("/thread/" + id + "/live?wait=25");
            await().until(() -> visitor.board().traffic().requests("GET") == 2);
            assertThat(events).isNotDone();
            assertThat(live).isNotDone();

            await().until(() -> !visitor.forum().reply(id, "bb", "Привет").isEmpty() && live.isDone());

            assertThat(BoardClient.json(events.join()).at("/events/0/kind").asString())
                    .isEqualTo("reply");
            assertThat(live.join().body()).contains("Привет");
            assertThat(visitor.read("/search?q=%D0%BF%D1%80%D0%B8").path("results"))
                    .hasSize(1);
        }
    }

    @Test
    void restartedEventsCountFromOne() {
        try (BoardClient visitor = BoardClient.of(Generation.V0_3)) {
            visitor.forum().introduce("aa", "m");
            visitor.forum().restartEvents();
            visitor.forum().introduce("bb", "m");
            visitor.forum().introduce("cc", "m");

            JsonNode page = visitor.read("/events?limit=1");
            assertThat(page.findValuesAsString("ref_id")).containsExactly("bb");
            assertThat(page.path("next_seq").asInt()).isEqualTo(1);
            assertThat(page.path("total").asInt()).isEqualTo(2);
        }
    }

    @Test
    @Timeout(10)
    void closingDoesNotWaitForALongPoll() {
        try (BoardClient visitor = BoardClient.of(Generation.V0_3)) {
            var poll = visitor.getLater("/events?wait=25");
            await().until(() -> visitor.board().traffic().requests("GET") == 1);
            visitor.board().close();
            assertThatThrownBy(poll::join).hasCauseInstanceOf(IOException.class);
        }
    }

    @Test
    @Timeout(20)
    void hundredThousandItemsAreNoBurden() {
        try (BoardClient visitor = BoardClient.of(Generation.V0_3)) {
            for (int i = 0; i < 50_000; i++) {
                visitor.forum().reply(visitor.forum().openThread("aa", "t" + i, "text"), "bb", "reply");
            }
            assertThat(visitor.read("/board.json?offset=49999").findValuesAsString("title"))
                    .containsExactly("t0");
        }
    }
}
