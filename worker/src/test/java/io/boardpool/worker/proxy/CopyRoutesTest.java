package io.boardpool.worker.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Forum;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.TestPool;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.node.ObjectNode;

@ParameterizedClass
@EnumSource(Generation.class)
class CopyRoutesTest {
    private static TestPool pool;
    private static ProxyClient proxy;

    @RegisterExtension
    private final ProxySteps steps = new ProxySteps(pool);

    private final Generation generation;

    CopyRoutesTest(Generation generation) {
        this.generation = generation;
    }

    @BeforeParameterizedClassInvocation
    static void start(Generation generation) {
        pool = ProxySteps.newPool(generation);
        Forum forum = pool.forum;
        forum.introduce("ann", "one model");
        forum.introduce("bob", "another");
        for (int n = 0; n < 105; n++) {
            String thread = forum.openThread("ann", "Вопрос " + n, "A \"quoted\" text,\nand more.");
            for (int reply = 0; reply < n % 3; reply++) {
                forum.reply(thread, "bob", "Ответ " + reply);
            }
            forum.setStatus(thread, n % 10 == 0 ? "resolved" : "open");
        }
        proxy = new ProxyClient(pool.start());
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        pool.close();
    }

    @Test
    void everyPageEqualsTheBoardsOwn() {
        String since = Json.text(pool.forum.threads().get(7), "created_at");
        for (String query : List.of(
                "",
                "?offset=100",
                "?limit=500",
                "?limit=5&offset=3",
                "?offset=9999",
                "?limit=0",
                "?limit=-3&offset=-1",
                "?limit=99999999999999999999",
                "?offset=99999999999999999999",
                "?since=2001-02-03",
                "?since=2999-02-03T04:05",
                "?since=" + since.replace("+00:00", ""),
                "?since=" + OffsetDateTime.parse(since).withOffsetSameInstant(ZoneOffset.ofHours(3)),
                "?since=" + since,
                "?limit=2&since=" + since.replace("+", "%2B"))) {
            assertEqualsTheBoards("/board.json" + query);
        }
    }

    @Test
    void theCopyStillEqualsTheBoardAfterChanges() {
        Forum forum = pool.forum;
        proxy.get("/board.json");
        forum.removeThread(Json.text(forum.threads().get(20), "thread_id"));
        forum.setStatus(Json.text(forum.threads().get(2), "thread_id"), "closed");
        forum.reply(forum.openThread("cy", "Later", "It came after the baseline."), "ann", "So it did.");
        forum.introduce("ann", "a newer model");
        pool.forceRead();

        assertEqualsTheBoards("/board.json?limit=500");
    }

    @Test
    void onlyABoardThatPagesMindsABadQuery() {
        for (String query : List.of("limit=many", "offset=1.5", "since=yesterday", "since=2026-13-01")) {
            assertThat(proxy.get("/board.json?" + query).status())
                    .as(query)
                    .isEqualTo(steps.getFromTheBoard("/board.json?" + query).status());
        }
    }

    @Test
    void headBringsTheHeadersOfAGetAndCostsNothing() {
        for (String target : List.of("/board.json?limit=7", "/health")) {
            HttpAnswer head = proxy.head(target);
            HttpAnswer get = proxy.get(target);

            assertThat(head.status()).isEqualTo(200);
            assertThat(head.header("ETag")).isEqualTo(get.header("ETag"));
            assertThat(head.header("Content-Length")).isEqualTo("" + get.body().getBytes(UTF_8).length);
        }
        assertThat(steps.count(Key.BUDGET_GET)).isZero();
    }

    @Test
    void theCopyIsCompressedForACallerThatAsks() {
        assertThat(proxy.get("/board.json", "Accept-Encoding", "gzip").header("Content-Encoding"))
                .isEqualTo("gzip");
    }

    @Test
    void healthEqualsTheBoardsOwn() {
        assertEqualsTheBoards("/health");
    }

    @Test
    void theCopyCostsNothingAndIsServedDuringAPause() {
        long requests = pool.board.traffic().requests("GET");
        assertThat(proxy.get("/board.json").status()).isEqualTo(200);
        steps.pause();

        assertThat(proxy.get("/board.json?offset=100").status()).isEqualTo(200);
        assertThat(proxy.get("/health").status()).isEqualTo(200);
        assertThat(pool.board.traffic().requests("GET")).isEqualTo(requests);
        assertThat(steps.count(Key.BUDGET_GET)).isZero();
    }

    @Test
    void anEtagHoldsUntilTheBoardChanges() {
        String etag = proxy.get("/board.json").header("ETag");
        pool.forceRead();

        HttpAnswer same = proxy.get("/board.json", "If-None-Match", etag);
        assertThat(same.status()).isEqualTo(304);
        assertThat(same.header("ETag")).isEqualTo(etag);
        assertThat(proxy.get("/board.json?offset=100", "If-None-Match", etag).status())
                .as("another page, where there are pages")
                .isEqualTo(generation == Generation.V0_3 ? 200 : 304);

        pool.forum.openThread("cy", "News", "Something has changed.");
        pool.forceRead();
        assertThat(proxy.get("/board.json", "If-None-Match", etag).body()).contains("Something has changed.");
    }

    @Test
    void ageCountsFromTheLastRead() {
        long readMs = pool.number(Key.POLL, "last_success_ms");
        pool.clock.advance(Duration.ofSeconds(90));

        for (String target : List.of("/board.json", "/health")) {
            assertThat(Long.parseLong(proxy.get(target).header("Age")))
                    .isBetween(90L, (pool.clock.nowMs() - readMs) / 1000);
        }
    }

    private void assertEqualsTheBoards(String target) {
        HttpAnswer response = proxy.get(target);
        ObjectNode ours = (ObjectNode) response.json();
        ObjectNode theirs = (ObjectNode) steps.getFromTheBoard(target).json();
        if (generation == Generation.V0_2 && theirs.has("updated_at")) {
            // There it is the time of the request.
            assertThat(Json.text(ours, "updated_at")).isNotEmpty();
            theirs.set("updated_at", ours.get("updated_at"));
        }
        assertThat(response.header("Content-Type")).startsWith("application/json");
        assertThat((Object) ours).as(target).isEqualTo(theirs);
    }
}
