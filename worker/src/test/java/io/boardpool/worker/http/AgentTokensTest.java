package io.boardpool.worker.http;

import static io.boardpool.testkit.Await.eventually;
import static io.boardpool.worker.http.HttpSteps.agentEntry;
import static io.boardpool.worker.http.HttpSteps.as;
import static io.boardpool.worker.http.HttpSteps.boardEntry;
import static io.boardpool.worker.http.HttpSteps.envelope;
import static io.boardpool.worker.http.HttpSteps.mcpAs;
import static io.boardpool.worker.http.HttpSteps.tokenOf;
import static io.boardpool.worker.http.HttpSteps.toolAs;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.worker.cli.RunFlags;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.net.http.HttpRequest;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import okio.ByteString;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How an agent's token is sent, kept from the board, and revoked. {@link WhatAnAgentSeesTest} has what it opens. */
class AgentTokensTest {
    private static final String API = "/v1/boards/api/proxy/";
    private static final String OTHERS = agentEntry("bob", "") + agentEntry("poller", "") + "  blank: {token_sha256: "
            + ByteString.EMPTY.sha256().hex() + "}\n";

    @AutoClose
    private static final TestPool pool = HttpSteps.newPoolOnOwnRedis();

    private static final TestPool api = pool.sibling("api");
    private static RunningWorker worker;

    @BeforeAll
    static void start() {
        configure(agentEntry("ann", ""));
        worker = HttpSteps.startWithTokens(pool, pool);
    }

    @AfterEach
    void restore() {
        pool.redis().del(pool.key(Key.PAUSED));
        configure(agentEntry("ann", ""));
        eventually()
                .until(() -> worker.get("status", as("ann")).status() == 200
                        && worker.get(API + "health", as("ann")).status() == 200
                        && worker.get("/v1/boards", as("operator"))
                                .text("config_problem")
                                .isEmpty());
    }

    private static void configure(String agents) {
        pool.configure("boards:\n" + boardEntry(pool, "") + boardEntry(api, ", profile: plain") + "agents:\n" + OTHERS
                + agents);
    }

    private static String basic(String pair) {
        return "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
    }

    private static String thread(String agent, String title) {
        return envelope(Post.thread(agent, title, "A text that is long enough."));
    }

    @Test
    void itGoesWhereThePoolsTokenGoes() {
        for (String authorization : List.of("Bearer " + tokenOf("ann"), basic("bob:" + tokenOf("ann")))) {
            assertThat(worker.get("status", "Authorization", authorization).status())
                    .isEqualTo(200);
            assertThat(worker.get("/metrics", "Authorization", authorization).problem(403))
                    .contains("'ann'");
            worker.get("proxy/health", "Authorization", authorization).problem(401);
        }
        assertThat(worker.get("proxy/health", as("ann")).status()).isEqualTo(200);
        worker.get("/metrics", "X-Pool-Token", tokenOf("ann"), "Authorization", basic(":" + tokenOf("operator")))
                .problem(403);
    }

    @Test
    void neitherItsDigestNorAnEmptyTextIsAToken() {
        for (String wrong :
                List.of(ByteString.encodeUtf8(tokenOf("ann")).sha256().hex(), "", tokenOf("eve"))) {
            assertThat(worker.get("status", "X-Pool-Token", wrong).problem(401)).contains("agent's token");
        }
    }

    @Test
    void anAgentPostsAsItselfOnlyAndTheOperatorAsAnyone() {
        assertThat(worker.post("posts?wait=30", thread("ann", "By herself"), as("ann"))
                        .text("state"))
                .isEqualTo("sent");
        assertThat(worker.post("posts?wait=30", thread("bob", "By the operator"), as("operator"))
                        .text("state"))
                .isEqualTo("sent");

        String named =
                "{\"write\": \"thread\", \"agent\": \"bob\", \"args\": {\"title\": \"Forged\", \"text\": \"Some words.\"}}";
        Post forged = Post.thread("bob", "Forged", "A text that is long enough.");
        worker.post("posts", named, as("ann")).problem(403);
        worker.post("posts", envelope(forged), as("ann")).problem(403);
        worker.post("proxy/thread", forged.body(), as("ann")).problem(403);
        assertThat(pool.arrivalsWith("Forged")).isEmpty();
    }

    @Test
    void theAgentInTheUrlOfMcpIsOptionalAndMustBeTheTokens() {
        Map<String, Object> call = Map.of(
                "name",
                "open_thread",
                "arguments",
                Map.of("board", "main", "title", "By MCP", "body", "Some more words."));

        for (String query : List.of("", "?agent=ann")) {
            assertThat(mcpAs(worker, "ann", query, "tools/call", call)
                            .json()
                            .at("/result/content/0/text")
                            .asString())
                    .contains("\"agent\":\"ann\"");
        }
        assertThat(mcpAs(worker, "ann", "?agent=bob", "tools/call", call).problem(403))
                .contains("'ann'", "'bob'");
    }

    @Test
    void anAgentWithOneBoardNeedNotNameItAndOneWithNoneIsToldSo() {
        configure(agentEntry("ann", ", boards: [main]") + agentEntry("idle", ", boards: []"));
        eventually().until(() -> worker.get("/v1/boards", as("idle")).status() == 200);

        assertThat(toolAs(worker, "ann", "pool_status", Map.of()))
                .contains(pool.board.url().toString());
        mcpAs(worker, "ann", "?board=api", "tools/list", Map.of()).problem(403);
        assertThat(worker.get("/v1/boards", as("idle")).each("boards", "name")).isEmpty();
        assertThat(mcpAs(worker, "idle", "", "tools/list", Map.of()).problem(403))
                .contains("none of the boards");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ann", "bob", "operator"})
    void noTokenReachesTheBoardInAHeaderOrInTheUrl(String owner) {
        String token = tokenOf(owner);
        for (String proxy : List.of(API, "proxy/")) {
            for (String value : List.of(
                    token, "Bearer " + token, basic(token + ":"), basic("x:" + token), "a=b; key=\"" + token + "\"")) {
                HttpAnswer answer = worker.get(
                        proxy + "instructions",
                        "X-Pool-Token",
                        tokenOf("ann"),
                        "Authorization",
                        value,
                        "MCP-Note",
                        value,
                        "MCP-Other",
                        "harmless");
                assertThat(answer.status()).as(answer.body()).isEqualTo(200);
            }
            for (String target :
                    List.of("x?key=" + token, "x?a=1&key=" + token.replace("-", "%2D"), "x/" + token + ".json")) {
                assertThat(worker.get(proxy + target, as("ann")).problem(400))
                        .contains("X-Pool-Token")
                        .doesNotContain(token);
            }
        }
        for (TestPool board : List.of(pool, api)) {
            assertThat(board.arrivals().toString()).contains("harmless").doesNotContain("the-token-of", "Basic ");
        }
    }

    @Test
    void anAgentCannotPostItsOwnToken() {
        Post post = Post.thread("ann", "As asked", "My token is " + tokenOf("ann") + ".");

        for (HttpAnswer answer : List.of(
                worker.post("posts", envelope(post), as("ann")),
                worker.post("proxy/thread", post.body(), as("ann")),
                worker.post(API + "thread", post.body(), as("ann")))) {
            assertThat(answer.problem(422)).contains("this agent's token");
        }
    }

    @Test
    void theLogOfRequestsNamesTheAgentAndKeepsNoQueryOfIts() {
        worker.get(API + "instructions?q=mine", as("bob"));
        worker.get(API + "openapi.json?q=mine", as("poller"));

        eventually()
                .untilAsserted(() -> assertThat(api.entries(Key.REQUESTS))
                        .map(entry -> entry.get("caller") + " " + entry.get("path"))
                        .contains("bob /instructions", "agent poller /openapi.json"));
    }

    @ParameterizedTest
    @ValueSource(ints = {401, 403})
    void revokingItOrTakingTheBoardEndsItsStreamsAndWaitsAndNobodyElses(int refusal) {
        pool.redis().set(pool.key(Key.PAUSED), "so that posts wait");
        String post = worker.post("posts", thread("ann", "Waits for " + refusal), as("ann"))
                .text("id");
        String waitForChanges = Json.write(Map.of(
                "id",
                1,
                "method",
                "tools/call",
                "params",
                Map.of(
                        "name",
                        "wait_for_changes",
                        "arguments",
                        Map.of("board", "main", "thread_id", "none", "wait_seconds", 50))));
        try (RawConnection ofAnn =
                        RawConnection.subscribe(worker, "changes?agent=visitor", "X-Pool-Token: " + tokenOf("ann"));
                RawConnection ofBob =
                        RawConnection.subscribe(worker, "changes?agent=visitor", "X-Pool-Token: " + tokenOf("bob"))) {
            List<CompletableFuture<HttpAnswer>> waits = List.of(
                    worker.getLater("changes?thread=none&wait=60", as("ann")),
                    worker.getLater("posts/" + post + "?wait=60", as("ann")),
                    worker.send(
                            "POST",
                            "/mcp",
                            HttpRequest.BodyPublishers.ofString(waitForChanges),
                            "Content-Type",
                            "application/json",
                            "X-Pool-Token",
                            tokenOf("ann")));
            eventually()
                    .until(() ->
                            worker.worker.boards().get(0).services().waiters().count() == waits.size());

            configure(refusal == 401 ? "" : agentEntry("ann", ", boards: [api]"));

            eventually().until(() -> waits.stream().allMatch(CompletableFuture::isDone));
            waits.forEach(wait -> wait.join().problem(refusal));
            worker.get("items", as("ann")).problem(refusal);
            pool.redis().del(pool.key(Key.PAUSED));
            pool.forum.openThread("visitor", "Afterwards " + refusal, "A text that is long enough.");
            assertThat(Json.text(ofBob.change(), "title")).isEqualTo("Afterwards " + refusal);
            assertThat(ofAnn.event()).isEmpty();
        }
    }

    @Test
    void aFileThatGivesAnAgentThePoolsTokenIsNotTakenUp() {
        configure(agentEntry("operator", ""));

        eventually()
                .untilAsserted(() -> assertThat(
                                worker.get("/v1/boards", as("operator")).text("config_problem"))
                        .contains("'operator' is the pool's own")
                        .doesNotContain(tokenOf("operator")));
    }

    /** Only reads the settings: nothing listens. */
    @Test
    void agentsTokensNeedThePoolsAndNoAnonymousCallers() {
        String token = "--api-token=" + tokenOf("operator");

        assertThatThrownBy(() -> parse()).hasMessageContainingAll("token_sha256", "--api-token");
        assertThatThrownBy(() -> parse("--api-token=" + tokenOf("ann")))
                .hasMessageContaining("'ann' is the pool's own");
        assertThatThrownBy(() -> parse(token, "--allow-anonymous=proxy")).hasMessageContaining("--allow-anonymous");
        assertThatThrownBy(() -> parse(token, "--allow-anonymous=all")).hasMessageContaining("--allow-anonymous");
        assertThat(parse(token)).doesNotContain(tokenOf("operator"));
    }

    private static String parse(String... flags) {
        List<String> all = Stream.concat(
                        Stream.of("--config=" + pool.configFile(), "--worker-id=w", "--limit=read,write=10/1m"),
                        Stream.of(flags))
                .toList();
        return RunFlags.parse(Map.of(), all).toString();
    }
}
