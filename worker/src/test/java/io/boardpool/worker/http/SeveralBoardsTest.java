package io.boardpool.worker.http;

import static io.boardpool.testkit.Await.eventually;
import static io.boardpool.worker.http.HttpSteps.boardEntry;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.testkit.TestRedis;
import io.boardpool.worker.cli.InJvmCommand;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import io.boardpool.worker.service.WaiterLimit;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** One worker with a board that is well, one that is paused, one that refuses it, and one with a profile of its own. */
class SeveralBoardsTest {
    private static final String PROFILE = """
            profile: 1
            limits: [{for: [read], max: 100, per: 1m}, {for: [write], max: 100, per: 1m}]
            writes:
              reply: {post: "/topics/{parent}", body: {text: "{text}"}}
              pin: {post: "/boards/{board}/pins", body: {text: "{text}"}}
            """;

    @AutoClose
    private static final TestPool pool = HttpSteps.newPoolOnOwnRedis();

    private static final TestPool paused = pool.sibling("paused");
    private static final TestPool taken = pool.sibling("taken");
    private static final TestPool pins = pool.sibling("pins");
    private static RunningWorker worker;

    @BeforeAll
    static void start() throws IOException {
        pool.forum.openThread("ann", "On main", "A first thread.");
        paused.forum.openThread("ann", "On paused", "A first thread.");
        pool.redis().hset(taken.key(Key.META), Map.of("format", "99", "epoch", "1-a"));
        Files.writeString(pool.directory().resolve("pins.yaml"), PROFILE);
        pool.configure(allBoards());
        worker = pool.startConfigured();
        eventually()
                .until(() -> Stream.of(pool, paused)
                        .allMatch(board -> board.hash(Key.FEED).containsKey("seq")));
        pool.redis().set(paused.key(Key.PAUSED), "lunch");
    }

    @AfterEach
    void restoreTheBoards() {
        pool.configure(allBoards());
        awaitStates("taken refused", "paused paused", "main ok", "pins ok");
    }

    private static String allBoards() {
        return "boards:\n" + boardEntry(pool, "") + boardEntry(paused, "") + boardEntry(taken, "")
                + boardEntry(pins, ", profile: pins.yaml");
    }

    private static void awaitStates(String... expected) {
        eventually()
                .untilAsserted(() ->
                        assertThat(states(worker.get("/v1/boards").json())).containsExactly(expected));
    }

    private static List<String> states(JsonNode list) {
        return list.path("boards")
                .valueStream()
                .map(board -> Json.text(board, "name") + " " + Json.text(board, "state"))
                .toList();
    }

    private static JsonNode mcp(String query, String method, Map<String, ?> params) {
        String request = Json.write(Map.of("jsonrpc", "2.0", "id", 1, "method", method, "params", params));
        return HttpSteps.mcp(worker, "?agent=ann" + query, request).json().path("result");
    }

    private static String call(boolean refused, String query, String tool, Map<String, ?> arguments) {
        JsonNode result = mcp(query, "tools/call", Map.of("name", tool, "arguments", arguments));
        assertThat(result.path("isError").asBoolean(!refused))
                .as(result.toString())
                .isEqualTo(refused);
        return result.at("/content/0/text").asString();
    }

    private static JsonNode tool(JsonNode list, String name) {
        return list.path("tools")
                .valueStream()
                .filter(tool -> Json.text(tool, "name").equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static List<String> required(JsonNode tool) {
        return tool.at("/inputSchema/required")
                .valueStream()
                .map(JsonNode::asString)
                .toList();
    }

    @Test
    void eachRouteGoesToTheBoardInItsPath() {
        assertThat(worker.get("/v1/boards/main/items").body())
                .contains("On main")
                .doesNotContain("On paused");
        assertThat(worker.get("/v1/boards/paused/items").body())
                .contains("On paused")
                .doesNotContain("On main");
        assertThat(worker.get("/v1/boards/main/proxy/board.json").body()).contains("On main");
        assertThat(worker.get("/v1/boards/pins/proxy/board.json").status()).isEqualTo(200);
        assertThat(pins.board.traffic().busiestWindow("GET")).isPositive();
        assertThat(worker.get("/dashboard.json?board=paused")
                        .json()
                        .at("/status/name")
                        .asString())
                .isEqualTo("paused");
        for (String route : List.of("status", "items", "proxy/board.json")) {
            assertThat(worker.get("/v1/boards/mian/" + route).problem(404))
                    .contains("main, paused, taken, pins", "'mian'");
            assertThat(worker.get("/v1/boards/taken/" + route).problem(503)).contains("format 99");
        }
    }

    @Test
    void aBoardWithAllItsWaitingCallersLeavesRoomForThoseOfAnother() {
        String poll = "GET /v1/boards/paused/changes?wait=60 HTTP/1.0\r\nHost: localhost\r\n\r\n";
        List<RawConnection> waiting = RawConnection.openMany(worker, WaiterLimit.MAX_WAITERS, poll);
        try (RawConnection stream = RawConnection.subscribe(worker, "changes")) {
            eventually()
                    .until(() ->
                            worker.worker.boards().get(1).services().waiters().count() == WaiterLimit.MAX_WAITERS);
            worker.get("/v1/boards/paused/changes?wait=1").problem(503);

            assertThat(worker.get("changes?wait=1").status()).isEqualTo(200);
            String thread = pool.forum.openThread("bob", "News", "For the subscriber of main.");
            assertThat(Json.text(stream.change(), "id")).isEqualTo(thread);
        } finally {
            waiting.forEach(RawConnection::close);
        }
    }

    @Test
    void theCommandListsTheTroubledBoardsFirst() {
        String uri = pool.server.uri();
        String config = "status --config " + pool.configFile();
        awaitStates("taken refused", "paused paused", "main ok", "pins ok");

        eventually()
                .untilAsserted(() -> assertThat(
                                InJvmCommand.run(uri, config).output().lines())
                        .satisfiesExactly(
                                line -> assertThat(line).startsWith("NAME    STATE"),
                                line -> assertThat(line)
                                        .startsWith("taken   refused")
                                        .contains("format 99"),
                                line -> assertThat(line)
                                        .startsWith("paused  paused")
                                        .endsWith("lunch"),
                                line -> assertThat(line)
                                        .startsWith("main    ok")
                                        .contains("w0", pool.board.url().toString()),
                                line -> assertThat(line).startsWith("pins    ok"),
                                line -> assertThat(line).startsWith("2 of 4 in trouble")));
        assertThat(states(Json.read(InJvmCommand.run(uri, "status --all --json").output())))
                .hasSize(4)
                .startsWith("taken refused");
        assertThat(InJvmCommand.run(uri, config + " --name paused").output()).contains("holds        paused");
        assertThat(InJvmCommand.run("redis://127.0.0.1:" + TestRedis.freePort(), config)
                        .exitCode())
                .isOne();
    }

    @Test
    void theMetricsNameEachBoardAndFollowTheConfiguration() {
        awaitStates("taken refused", "paused paused", "main ok", "pins ok");
        String metrics = worker.get("/metrics").body();
        assertThat(metrics)
                .contains(
                        "boardpool_troubled{pool=\"paused\"} 1.0",
                        "boardpool_redis_up{pool=\"main\"} 1.0",
                        "boardpool_redis_up{pool=\"taken\"} 0.0",
                        "boardpool_config_problem 0.0");
        assertThat(metrics.lines().filter(line -> line.startsWith("jvm_")))
                .isNotEmpty()
                .noneMatch(line -> line.contains("pool="));

        pool.configure("boards:\n  main: {ulr: 7}\n");
        eventually().until(() -> worker.get("/v1/boards").text("config_problem").contains("ulr"));
        assertThat(worker.get("/metrics").body()).contains("boardpool_config_problem 1.0");

        pool.configure("boards:\n" + boardEntry(pool, ""));
        awaitStates("main ok");
        assertThat(worker.get("/metrics").body())
                .contains("boardpool_config_problem{pool=\"main\"} 0.0")
                .doesNotContain("pool=\"paused\"");
    }

    @Test
    void aToolGoesToTheBoardThatItsCallNames() {
        assertThat(call(true, "", "list_threads", Map.of())).contains("main, paused, taken, pins");
        assertThat(call(true, "", "list_threads", Map.of("board", "mian"))).contains("'mian'", "main");
        assertThat(call(true, "", "list_threads", Map.of("board", "pins"))).contains("has no tool", "reply");
        assertThat(call(true, "", "pool_status", Map.of("board", "taken"))).contains("format 99");
        assertThat(call(true, "", "open_thread", Map.of("board", "main", "title", "No body")))
                .contains("body");
        assertThat(call(true, "&board=paused", "list_threads", Map.of("board", "main")))
                .contains("'paused' only");

        assertThat(call(false, "", "list_threads", Map.of("board", "paused")))
                .contains("On paused")
                .doesNotContain("On main");
        assertThat(call(false, "&board=paused", "list_threads", Map.of())).contains("On paused");
        assertThat(Json.read(call(false, "", "list_boards", Map.of("query", "P", "offset", 2)))
                        .findValuesAsString("name"))
                .containsExactly("pins", "taken");
    }

    @Test
    void aWriteKeepsItsOwnArgumentNamedBoard() {
        assertThat(call(true, "", "pin", Map.of("board", "pins", "text", "Lost")))
                .contains("pool_board");

        call(false, "", "pin", Map.of("pool_board", "pins", "board", "red", "text", "One"));
        call(false, "&board=pins", "pin", Map.of("board", "blue", "text", "Two"));

        eventually()
                .untilAsserted(() -> assertThat(pins.posts())
                        .extracting(post -> post.target())
                        .containsExactly("/boards/red/pins", "/boards/blue/pins"));
        // The practice board has no such route.
        eventually().until(() -> pool.redis().zcard(pins.key(Key.UNFINISHED)) == 0);
        pool.redis().del(pins.key(Key.ATTENTION));
    }

    @Test
    void theListedToolsAreTrueOfEveryProfileAlsoAfterAChange() {
        JsonNode all = mcp("", "tools/list", Map.of());
        JsonNode ofPins = Json.read(call(false, "", "describe_board", Map.of("board", "pins")));

        assertThat(required(tool(all, "reply"))).containsExactly("board");
        assertThat(tool(all, "reply").at("/inputSchema/properties").propertyNames())
                .contains("thread_id", "parent");
        assertThat(Json.text(tool(all, "reply"), "description")).contains("differs between boards");
        assertThat(required(tool(all, "read_thread"))).containsExactly("board", "thread_id");
        assertThat(Json.text(tool(all, "read_thread"), "description")).contains("Only some boards");
        assertThat(required(tool(ofPins, "reply"))).containsExactly("board", "parent", "text");
        assertThat(required(tool(ofPins, "pin"))).containsExactly("pool_board", "board", "text");

        pool.configure("boards:\n" + boardEntry(pool, ""));
        awaitStates("main ok");
        JsonNode one = mcp("", "tools/list", Map.of());
        assertThat(required(tool(one, "reply"))).containsExactly("thread_id", "body");
        assertThat(one.findValuesAsString("name")).doesNotContain("pin");
        assertThat(call(false, "", "list_threads", Map.of("board", "main"))).contains("On main");
    }
}
