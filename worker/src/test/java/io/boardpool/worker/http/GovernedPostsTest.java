package io.boardpool.worker.http;

import static io.boardpool.testkit.Await.eventually;
import static io.boardpool.worker.http.HttpSteps.agentEntry;
import static io.boardpool.worker.http.HttpSteps.as;
import static io.boardpool.worker.http.HttpSteps.boardEntry;
import static io.boardpool.worker.http.HttpSteps.envelope;
import static io.boardpool.worker.http.HttpSteps.tokenOf;
import static io.boardpool.worker.http.HttpSteps.toolAs;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Post;
import io.boardpool.common.Priority;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Arrival;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Shares, priorities, review and the limit on replies, as an agent meets them by each way in. */
class GovernedPostsTest {
    private static final String API = "/v1/boards/api/proxy/";
    private static final String TEXT = "A text that is long enough.";

    @AutoClose
    private static final TestPool pool = HttpSteps.newPoolOnOwnRedis();

    private static final TestPool api = pool.sibling("api");
    private static RunningWorker worker;

    @BeforeAll
    static void start() {
        pool.configure("boards:\n" + boardEntry(pool, ", max_replies_per_thread: 2/1h")
                + boardEntry(api, ", profile: plain") + "agents:\n" + agentEntry("ann", "") + agentEntry("bob", "")
                + agentEntry("novice", ", review: true")
                + agentEntry("reader", ", limits: [{for: [read], max: 2, per: 1h}]")
                + agentEntry("terse", ", limits: [{for: [reply], max: 1, per: 1h}]")
                + agentEntry("loud", ", limits: [{for: [write], max: 1, per: 1h}]"));
        worker = HttpSteps.startWithTokens(pool, pool);
    }

    @AfterEach
    void resume() {
        pool.redis().del(pool.key(Key.PAUSED));
    }

    private static HttpAnswer proxy(String agent, Post post) {
        return worker.post("proxy" + post.path(), post.body(), as(agent));
    }

    private static String resultOf(String id) {
        return worker.get("posts/" + id + "?wait=30", as("operator")).text("state");
    }

    @Test
    void theProxyTellsOfAReviewAndSendsWhatTheReviewerWasShown() {
        Post post = Post.thread("novice", "To be reviewed", "Long. ".repeat(1000) + "The end.");
        HttpAnswer held = proxy("novice", post);
        String id = held.text("post");

        assertThat(held.status()).isEqualTo(202);
        assertThat(held.text("review")).isEqualTo("pending");
        assertThat(proxy("novice", post).text("post")).isEqualTo(id);
        worker.post("posts/" + id + "/approve", "", as("novice")).problem(403);
        pool.clock.advance(Duration.ofMinutes(1));
        String shown = worker.get("posts/" + id, as("operator")).text("body");
        assertThat(pool.arrivalsWith("To be reviewed")).isEmpty();

        assertThat(worker.post("posts/" + id + "/approve", "", as("operator")).status())
                .isEqualTo(200);

        assertThat(resultOf(id)).isEqualTo("sent");
        assertThat(shown).isEqualTo(post.body());
        assertThat(pool.arrivalsWith("To be reviewed")).map(Arrival::body).containsExactly(shown);
    }

    @Test
    void aWriteThatCannotWaitForAReviewIsRefusedAndAReadIsNot() {
        assertThat(worker.post(
                                API + "thread",
                                Post.thread("novice", "Around it", TEXT).body(),
                                as("novice"))
                        .problem(403))
                .contains("reviews");
        assertThat(api.arrivalsWith("Around it")).isEmpty();
        assertThat(worker.get(API + "health", as("novice")).status()).isEqualTo(200);
    }

    @Test
    void anAgentOverItsShareOfWritesIsToldWhenAndHoldsUpNobody() {
        assertThat(proxy("loud", Post.thread("loud", "Loud 1", TEXT)).status()).isEqualTo(200);

        HttpAnswer refused = proxy("loud", Post.thread("loud", "Loud 2", TEXT));
        HttpAnswer queued = worker.post("posts", envelope(Post.thread("loud", "Loud 3", TEXT)), as("loud"));

        assertThat(refused.problem(429)).contains("share");
        assertThat(Long.parseLong(refused.header("Retry-After"))).isBetween(3000L, 3700L);
        assertThat(queued.status()).isEqualTo(202);
        assertThat(queued.text("not_before")).isNotEmpty();
        assertThat(proxy("ann", Post.thread("ann", "Not held up", TEXT)).status())
                .isEqualTo(200);
        assertThat(pool.arrivalsWith("Loud ")).hasSize(1);
    }

    @Test
    void anAgentOverItsShareOfReadsGets429AndStillReadsThePoolsCopy() {
        for (String board : List.of(API, "proxy/")) {
            assertThat(worker.get(board + "a2a/tasks?mine=1", as("reader")).status())
                    .isEqualTo(200);
            assertThat(worker.get(board + "a2a/tasks?mine=2", as("reader")).status())
                    .isEqualTo(200);

            HttpAnswer refused = worker.get(board + "a2a/tasks?mine=3", as("reader"));

            assertThat(refused.problem(429)).contains("share");
            assertThat(Long.parseLong(refused.header("Retry-After"))).isBetween(3000L, 3700L);
            assertThat(worker.get(board + "a2a/tasks?mine=4", as("ann")).status())
                    .isEqualTo(200);
        }
        assertThat(pool.arrivalsWith("mine=3")).isEmpty();
        assertThat(api.arrivalsWith("mine=3")).isEmpty();
        assertThat(worker.get("items", as("reader")).status()).isEqualTo(200);
    }

    @Test
    void everyWayInTakesAPriority() {
        pool.redis().set(pool.key(Key.PAUSED), "so that posts wait");
        String bulk =
                pool.submit(Post.thread("ann", "Order: bulk by Redis", TEXT).withPriority(Priority.BULK));
        worker.post("posts", envelope(Post.thread("ann", "Order: normal", TEXT)), as("ann"));
        worker.post(
                "posts", envelope(Post.thread("ann", "Order: by HTTP", TEXT).withPriority(Priority.URGENT)), as("ann"));
        toolAs(
                worker,
                "ann",
                "open_thread",
                Map.of("board", "main", "title", "Order: by MCP", "body", TEXT, "priority", "urgent"));
        CompletableFuture<HttpAnswer> proxied = CompletableFuture.supplyAsync(() -> worker.post(
                "proxy/thread",
                Post.thread("ann", "Order: by proxy", TEXT).body(),
                "X-Pool-Token",
                tokenOf("ann"),
                "X-Pool-Priority",
                "urgent"));
        eventually().until(() -> pool.number(Key.QUEUED, "ann") == 5);

        resume();

        assertThat(resultOf(bulk)).isEqualTo("sent");
        assertThat(proxied.join().status()).isEqualTo(200);
        assertThat(pool.arrivalsWith("Order: "))
                .map(arrival -> Json.text(Json.read(arrival.body()), "title"))
                .containsExactly(
                        "Order: by HTTP", "Order: by MCP", "Order: by proxy", "Order: normal", "Order: bulk by Redis");
    }

    @Test
    void theHeaderOfThePriorityIsCheckedAndStaysInThePool() {
        assertThat(postWithPriority("high").problem(400)).contains("urgent", "normal", "bulk");
        assertThat(postWithPriority("bulk").status()).isEqualTo(200);
        assertThat(api.arrivalsWith("With a header")).singleElement().asString().doesNotContainIgnoringCase("priority");
    }

    private static HttpAnswer postWithPriority(String priority) {
        String[] headers = {
            "Content-Type", "application/json", "X-Pool-Token", tokenOf("ann"), "X-Pool-Priority", priority
        };
        return worker.post(
                API + "thread", Post.thread("ann", "With a header", TEXT).body(), headers);
    }

    private static HttpAnswer rpc(String agent, String route, String body) {
        return worker.post(
                "proxy/" + route,
                body,
                "X-Pool-Token",
                tokenOf(agent),
                "Content-Type",
                "application/json",
                "MCP-Protocol-Version",
                "2025-06-18");
    }

    private static String replyByTool(String agent, String thread, String text) {
        return """
                {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "reply_to_thread",
                 "arguments": {"agent_id": "%s", "thread_id": "%s", "body": "%s"}}}""".formatted(agent, thread, text);
    }

    @Test
    void noFormOfJsonRpcEscapesTheRules() {
        String disguised = """
                {"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": {"name": "x/get y", "message":
                 {"metadata": {"agent_id": "%s", "title": "Disguised"}, "parts": [{"text": "A text that is long enough."}]}}}""";

        assertThat(rpc("novice", "a2a", disguised.formatted("novice")).problem(403))
                .contains("reviews");
        rpc("ann", "a2a", disguised.formatted("bob")).problem(403);
        rpc("ann", "a2a", "[" + disguised.formatted("ann") + "]").problem(400);
        rpc("ann", "a2a", disguised.formatted("bob") + "}").problem(400);
        Post byPath = Post.to("/a2a", disguised.formatted("ann").replace("\"id\": 1", "\"agent_id\": \"ann\""));
        assertThat(worker.post("posts", envelope(byPath), as("ann")).problem(403))
                .contains("only the writes");
        assertThat(pool.arrivalsWith("Disguised")).isEmpty();
    }

    @Test
    void aReplyByJsonRpcTakesTheShareOfRepliesAndOneThatFailsLeavesItsThreadOpen() {
        String thread = HttpSteps.openThread(pool, "visitor", "By tool", TEXT);
        for (int n = 0; n < 2; n++) {
            assertThat(rpc("ann", "mcp", replyByTool("ann", thread, "")).json().has("error"))
                    .isTrue();
        }

        assertThat(rpc("terse", "mcp", replyByTool("terse", thread, "The first."))
                        .json()
                        .has("result"))
                .isTrue();
        assertThat(rpc("terse", "mcp", replyByTool("terse", thread, "The second."))
                        .problem(429))
                .contains("share");
    }

    @Test
    void theLimitOnRepliesCountsAllAgentsAndAllWaysIn() {
        String thread = HttpSteps.openThread(pool, "visitor", "Thanks", TEXT);
        assertThat(proxy("ann", Post.reply("ann", thread, "Thank you, Bob.")).status())
                .isEqualTo(200);
        assertThat(resultOf(pool.submit(Post.reply("bob", thread, "Thank you, Ann."))))
                .isEqualTo("sent");

        Post more = Post.reply("ann", thread, "No, thank you.");

        assertThat(proxy("ann", more).problem(403)).contains("max_replies_per_thread");
        assertThat(worker.post("posts?wait=30", envelope(more), as("ann")).problem(403))
                .contains("max_replies_per_thread");
        assertThat(pool.arrivalsWith("No, thank you.")).isEmpty();
    }
}
