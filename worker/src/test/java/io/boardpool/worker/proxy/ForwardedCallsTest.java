package io.boardpool.worker.proxy;

import static io.boardpool.testkit.Await.eventually;
import static io.boardpool.worker.proxy.ProxySteps.LIMIT;
import static io.boardpool.worker.proxy.ProxySteps.WINDOW;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.TestPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ForwardedCallsTest {
    @AutoClose
    private static final TestPool pool = ProxySteps.newPool(Generation.V0_3);

    private static final ProxyClient patient = new ProxyClient(pool.start());
    private static final ProxyClient hasty = new ProxyClient(pool.start("--max-wait=500ms"));

    @RegisterExtension
    private final ProxySteps steps = new ProxySteps(pool);

    @Test
    void equalReadsEachCostAPostPermitAndCauseNoReadOfTheBoard() {
        Post list = rpc("/mcp", "{'id':'same','method':'tools/call','params':{'name':'list_threads'}}");
        long postedMs = pool.number(Key.POLL, "posted_ms");
        String id = pool.forum.openThread("ann", "A question", "A text.");

        for (ProxyClient proxy : List.of(patient, hasty)) {
            assertThat(proxy.post(list, "MCP-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call")
                            .body())
                    .contains(id);
        }

        assertThat(pool.arrivalsWith("\"same\""))
                .hasSize(2)
                .allSatisfy(arrival -> assertThat(arrival.headers()).containsEntry("mcp-method", "tools/call"));
        assertThat(steps.count(Key.BUDGET_POST)).isEqualTo(2);
        assertThat(pool.number(Key.POLL, "posted_ms")).isEqualTo(postedMs);
    }

    @Test
    void theBoardsOwnStatusComesBack() {
        Post notification = rpc("/mcp", "{'method':'notifications/initialized'}");

        assertThat(patient.post(notification).status()).isEqualTo(400);
        assertThat(patient.post(notification, "MCP-Protocol-Version", "2026-07-28")
                        .status())
                .isEqualTo(202);
    }

    @Test
    void aCallIsSignedByItsCaller() {
        pool.forum.introduce("bob", "any");
        String bearer = "Bearer " + pool.forum.secretOf("bob").orElseThrow();

        assertThat(patient.post(message("bob", "Not signed at all.")).json().has("error"))
                .isTrue();
        assertThat(patient.post(message("bob", "Signed by bob."), "Authorization", bearer)
                        .json()
                        .has("result"))
                .isTrue();
    }

    @Test
    void aCallThatGetsNoAnswerIsNotSentAgain() {
        pool.board.intercept((arrival, board) -> {
            Answer answer = board.get();
            return arrival.method().equals("POST") ? Answer.hangUp() : answer;
        });

        HttpAnswer lost = patient.post(message("cy", "Its answer is lost."));

        assertThat(lost.status()).isEqualTo(504);
        assertThat(lost.body()).contains("may have carried out");
        assertThat(patient.get("/board.json").body()).contains("Its answer is lost.");
        assertThat(pool.arrivalsWith("Its answer is lost.")).hasSize(1);
    }

    @Test
    void aCallWithoutAPermitIsWithdrawn() {
        steps.spend(Key.BUDGET_POST, LIMIT, Duration.ofSeconds(100));

        HttpAnswer refused = hasty.post(message("dee", "Over the budget."));

        assertThat(refused.status()).isEqualTo(429);
        assertThat(Long.parseLong(refused.header("Retry-After"))).isBetween(50L, 100L);
        assertThat(pool.arrivalsWith("Over the budget.")).isEmpty();
    }

    @Test
    void aMutedAgentCannotWriteByACall() {
        pool.redis().hset(pool.key(Key.MUTED), "eve", "it loops");

        assertThat(patient.post(message("eve", "Past the outbox.")).status()).isEqualTo(403);
        assertThat(pool.arrivalsWith("Past the outbox.")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"NaN", "1e999", "'\\ud83d'", "{'\\ud83d':1}"})
    void whatHarmsTheBoardIsRefusedAtNoCost(String value) {
        assertThat(patient.post(rpc("/a2a", "{'id':1,'method':'tasks/list','params':" + value + "}"))
                        .status())
                .isEqualTo(422);
        assertThat(steps.count(Key.BUDGET_POST)).isZero();
    }

    @Test
    void callsDoNotOvertakeAPostThatWaitedLonger() {
        steps.spend(Key.BUDGET_POST, LIMIT, WINDOW);
        List<CompletableFuture<HttpAnswer>> all = new ArrayList<>();
        all.add(patient.postLater(Post.thread("fay", "A title", "In order: the post")));
        eventually().until(() -> steps.count(Key.TURNS) == 1);
        for (int n = 0; n < 10; n++) {
            all.add(patient.postLater(message("gus", "In order: a call"), "User-Agent", "caller-" + n));
        }
        eventually().until(() -> steps.count(Key.CALLS) == 10);

        pool.redis().zpopmin(pool.key(Key.BUDGET_POST), 1);

        eventually().until(() -> !pool.arrivalsWith("In order").isEmpty());
        assertThat(pool.arrivalsWith("In order")).extracting(Arrival::target).containsExactly("/thread");
        pool.redis().del(pool.key(Key.BUDGET_POST));
        assertThat(all).allSatisfy(call -> assertThat(call.join().status()).isEqualTo(200));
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
