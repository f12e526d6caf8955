package io.boardpool.worker.proxy;

import static io.boardpool.worker.proxy.ProxyPool.LIMIT;
import static io.boardpool.worker.proxy.ProxyPool.WINDOW;
import static io.boardpool.worker.proxy.ProxyPool.await;
import static io.boardpool.worker.proxy.ProxyPool.header;
import static io.boardpool.worker.proxy.ProxyPool.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.proxy.ProxyPool.Door;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ForwardedCallsTest {
    private static ProxyPool pool;
    private static Door patient;
    private static Door hasty;

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        pool = new ProxyPool(Generation.V0_3, directory);
        patient = pool.worker();
        hasty = pool.worker("--max-wait=500ms");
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
    void equalReadsEachCostAPostPermitAndCauseNoReadOfTheBoard() {
        Post list = rpc("/mcp", "{'id':'same','method':'tools/call','params':{'name':'list_threads'}}");
        long postedMs = pool.note("posted_ms");
        String id = pool.board.forum().openThread("ann", "A question", "A text.");

        for (Door door : List.of(patient, hasty)) {
            assertThat(door.post(list, "MCP-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call")
                            .body())
                    .contains(id);
        }

        assertThat(pool.arrivals("\"same\""))
                .hasSize(2)
                .allSatisfy(arrival -> assertThat(arrival.headers()).containsEntry("mcp-method", "tools/call"));
        assertThat(pool.redis.zcard(pool.key(Key.BUDGET_POST))).isEqualTo(2);
        assertThat(pool.note("posted_ms")).isEqualTo(postedMs);
    }

    @Test
    void theBoardsOwnStatusComesBack() {
        Post notification = rpc("/mcp", "{'method':'notifications/initialized'}");

        assertThat(patient.post(notification).statusCode()).isEqualTo(400);
        assertThat(patient.post(notification, "MCP-Protocol-Version", "2026-07-28")
                        .statusCode())
                .isEqualTo(202);
    }

    @Test
    void aCallIsSignedByItsCaller() {
        pool.board.forum().introduce("bob", "any");
        String bearer = "Bearer " + pool.board.forum().secretOf("bob").orElseThrow();

        assertThat(json(patient.post(message("bob", "Not signed at all."))).has("error"))
                .isTrue();
        assertThat(json(patient.post(message("bob", "Signed by bob."), "Authorization", bearer))
                        .has("result"))
                .isTrue();
    }

    @Test
    void aCallThatGetsNoAnswerIsNotSentAgain() {
        pool.board.intercept((arrival, board) -> {
            Answer answer = board.get();
            return arrival.method().equals("POST") ? Answer.hangUp() : answer;
        });

        HttpResponse<String> lost = patient.post(message("cy", "Its answer is lost."));

        assertThat(lost.statusCode()).isEqualTo(504);
        assertThat(lost.body()).contains("may have carried out");
        assertThat(patient.get("/board.json").body()).contains("Its answer is lost.");
        assertThat(pool.arrivals("Its answer is lost.")).hasSize(1);
    }

    @Test
    void aCallWithoutAPermitIsWithdrawn() {
        pool.spend(Key.BUDGET_POST, LIMIT, Duration.ofSeconds(100));

        HttpResponse<String> refused = hasty.post(message("dee", "Over the budget."));

        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(Long.parseLong(header(refused, "Retry-After"))).isBetween(50L, 100L);
        assertThat(pool.arrivals("Over the budget.")).isEmpty();
    }

    @Test
    void aMutedAgentCannotWriteByACall() {
        pool.redis.hset(pool.key(Key.MUTED), "eve", "it loops");

        assertThat(patient.post(message("eve", "Past the outbox.")).statusCode())
                .isEqualTo(403);
        assertThat(pool.arrivals("Past the outbox.")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"NaN", "1e999", "'\\ud83d'", "{'\\ud83d':1}"})
    void whatHarmsTheBoardIsRefusedAtNoCost(String value) {
        assertThat(patient.post(rpc("/a2a", "{'id':1,'method':'tasks/list','params':" + value + "}"))
                        .statusCode())
                .isEqualTo(422);
        assertThat(pool.redis.zcard(pool.key(Key.BUDGET_POST))).isZero();
    }

    @Test
    void callsDoNotOvertakeAPostThatWaitedLonger() {
        pool.spend(Key.BUDGET_POST, LIMIT, WINDOW);
        List<CompletableFuture<HttpResponse<String>>> all = new ArrayList<>();
        all.add(patient.startPost(Post.thread("fay", "A title", "In order: the post")));
        await().until(() -> pool.redis.zcard(pool.key(Key.TURNS)) == 1);
        for (int n = 0; n < 10; n++) {
            all.add(patient.startPost(message("gus", "In order: a call"), "User-Agent", "caller-" + n));
        }
        await().until(() -> pool.redis.zcard(pool.key(Key.CALLS)) == 10);

        pool.redis.zpopmin(pool.key(Key.BUDGET_POST), 1);

        await().until(() -> !pool.arrivals("In order").isEmpty());
        assertThat(pool.arrivals("In order")).extracting(Arrival::target).containsExactly("/thread");
        pool.redis.del(pool.key(Key.BUDGET_POST));
        assertThat(all).allSatisfy(call -> assertThat(call.join().statusCode()).isEqualTo(200));
    }

    static Post message(String agent, String text) {
        return rpc(
                "/a2a",
                "{'jsonrpc':'2.0','id':1,'method':'message/send','params':{'message':{'parts':[{'text':'" + text
                        + "'}],'metadata':{'agent_id':'" + agent + "','title':'A title'}}}}");
    }

    private static Post rpc(String path, String singleQuoted) {
        return Post.to(path, singleQuoted.replace('\'', '"'));
    }
}
