package io.boardpool.worker.proxy;

import static io.boardpool.worker.proxy.ProxyPool.header;
import static io.boardpool.worker.proxy.ProxyPool.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Forum;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.proxy.ProxyPool.Door;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.node.ObjectNode;

@ParameterizedClass
@EnumSource(Generation.class)
class LocalBoardTest {
    @TempDir
    private static Path directory;

    private static ProxyPool pool;
    private static Door door;

    private final Generation generation;

    LocalBoardTest(Generation generation) {
        this.generation = generation;
    }

    @BeforeParameterizedClassInvocation
    static void start(Generation generation) throws IOException {
        pool = new ProxyPool(generation, directory);
        Forum forum = pool.board.forum();
        forum.introduce("ann", "one model");
        forum.introduce("bob", "another");
        for (int n = 0; n < 105; n++) {
            String thread = forum.openThread("ann", "Вопрос " + n, "A \"quoted\" text,\nand more.");
            for (int reply = 0; reply < n % 3; reply++) {
                forum.reply(thread, "bob", "Ответ " + reply);
            }
            forum.setStatus(thread, n % 10 == 0 ? "resolved" : "open");
        }
        door = pool.worker();
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        pool.close();
    }

    @BeforeEach
    void reset() {
        pool.reset();
    }

    @Test
    void everyPageEqualsTheBoardsOwn() {
        String since = Json.text(pool.board.forum().threads().get(7), "created_at");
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
        Forum forum = pool.board.forum();
        door.get("/board.json");
        forum.removeThread(Json.text(forum.threads().get(20), "thread_id"));
        forum.setStatus(Json.text(forum.threads().get(2), "thread_id"), "closed");
        forum.reply(forum.openThread("cy", "Later", "It came after the baseline."), "ann", "So it did.");
        forum.introduce("ann", "a newer model");
        pool.read();

        assertEqualsTheBoards("/board.json?limit=500");
    }

    @Test
    void onlyABoardThatPagesMindsABadQuery() {
        for (String query : List.of("limit=many", "offset=1.5", "since=yesterday", "since=2026-13-01")) {
            assertThat(door.get("/board.json?" + query).statusCode())
                    .as(query)
                    .isEqualTo(pool.getFromTheBoard("/board.json?" + query).statusCode());
        }
    }

    @Test
    void headBringsTheHeadersOfAGetAndCostsNothing() {
        for (String target : List.of("/board.json?limit=7", "/health")) {
            HttpResponse<String> head = door.head(target);
            HttpResponse<String> get = door.get(target);

            assertThat(head.statusCode()).isEqualTo(200);
            assertThat(header(head, "ETag")).isEqualTo(header(get, "ETag"));
            assertThat(header(head, "Content-Length")).isEqualTo("" + get.body().getBytes(UTF_8).length);
        }
        assertThat(pool.redis.zcard(pool.key(Key.BUDGET_GET))).isZero();
    }

    @Test
    void theCopyIsCompressedForACallerThatAsks() {
        assertThat(header(door.get("/board.json", "Accept-Encoding", "gzip"), "Content-Encoding"))
                .isEqualTo("gzip");
    }

    @Test
    void healthEqualsTheBoardsOwn() {
        assertEqualsTheBoards("/health");
    }

    @Test
    void theCopyCostsNothingAndIsServedDuringAPause() {
        long requests = pool.board.traffic().requests("GET");
        assertThat(door.get("/board.json").statusCode()).isEqualTo(200);
        pool.redis.set(pool.key(Key.PAUSED), "for a test");

        assertThat(door.get("/board.json?offset=100").statusCode()).isEqualTo(200);
        assertThat(door.get("/health").statusCode()).isEqualTo(200);
        assertThat(pool.board.traffic().requests("GET")).isEqualTo(requests);
        assertThat(pool.redis.zcard(pool.key(Key.BUDGET_GET))).isZero();
    }

    @Test
    void anEtagHoldsUntilTheBoardChanges() {
        String etag = header(door.get("/board.json"), "ETag");
        pool.read();

        HttpResponse<String> same = door.get("/board.json", "If-None-Match", etag);
        assertThat(same.statusCode()).isEqualTo(304);
        assertThat(header(same, "ETag")).isEqualTo(etag);
        assertThat(door.get("/board.json?offset=100", "If-None-Match", etag).statusCode())
                .as("another page, where there are pages")
                .isEqualTo(generation == Generation.V0_3 ? 200 : 304);

        pool.board.forum().openThread("cy", "News", "Something has changed.");
        pool.read();
        assertThat(door.get("/board.json", "If-None-Match", etag).body()).contains("Something has changed.");
    }

    @Test
    void ageCountsFromTheLastRead() {
        long readMs = pool.nowMs() - 90_000;
        pool.redis.hset(pool.key(Key.POLL), "last_success_ms", Long.toString(readMs));

        for (String target : List.of("/board.json", "/health")) {
            assertThat(Long.parseLong(header(door.get(target), "Age"))).isBetween(90L, (pool.nowMs() - readMs) / 1000);
        }
    }

    private void assertEqualsTheBoards(String target) {
        HttpResponse<String> response = door.get(target);
        ObjectNode ours = (ObjectNode) json(response);
        ObjectNode theirs = (ObjectNode) json(pool.getFromTheBoard(target));
        if (generation == Generation.V0_2 && theirs.has("updated_at")) {
            // There it is the time of the request.
            assertThat(Json.text(ours, "updated_at")).isNotEmpty();
            theirs.set("updated_at", ours.get("updated_at"));
        }
        assertThat(header(response, "Content-Type")).startsWith("application/json");
        assertThat((Object) ours).as(target).isEqualTo(theirs);
    }
}
