package io.boardpool.worker.http;

import static io.boardpool.testkit.Await.eventually;
import static java.util.stream.Collectors.joining;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Forum;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.api.Api;
import io.boardpool.worker.api.HttpRoute;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import okio.ByteString;
import tools.jackson.databind.node.ObjectNode;

/** What the tests of the HTTP interface do to a pool and its workers. */
final class HttpSteps {
    /** The leader notices a change on the board at once, and a failed request is soon tried again. */
    static final List<String> READS_OFTEN =
            List.of("--read-gap=10ms", "--read-interval=80ms-120ms", "--backoff-base=20ms");

    private HttpSteps() {}

    static TestPool newPool() {
        return TestPool.of(Generation.V0_3).with(READS_OFTEN);
    }

    static TestPool newPoolOnOwnRedis() {
        return TestPool.onOwnRedis(TestPool.unlimited(Generation.V0_3)).with(READS_OFTEN);
    }

    /** Makes a change, and returns once the pool has published that many more events. */
    static void publish(TestPool pool, int events, Consumer<Forum> change) {
        long wanted = pool.number(Key.FEED, "seq") + events;
        change.accept(pool.forum);
        eventually().until(() -> pool.number(Key.FEED, "seq") >= wanted);
    }

    /** Opens a thread as a stranger, and returns its id once the pool has it. */
    static String openThread(TestPool pool, String agent, String title, String body) {
        String id = pool.forum.openThread(agent, title, body);
        eventually().until(() -> pool.redis().hexists(pool.key(Key.ITEMS), "threads/" + id));
        return id;
    }

    /** Moves the clock past the quarantine that follows a loss of data. */
    static void skipQuarantine(TestPool pool) {
        long leftMs = eventually("a quarantine").until(() -> pool.redis().pttl(pool.key(Key.QUARANTINE)), ms -> ms > 0);
        pool.clock.advance(Duration.ofMillis(leftMs));
    }

    /** The cursor for "from now on". */
    static String cursorNow(RunningWorker worker) {
        return worker.get("changes").text("cursor");
    }

    /** The JSON with which the API takes a post. */
    static String envelope(Post post) {
        ObjectNode json = Json.object();
        JsonCodec.fields(post).forEach(json::put);
        return Json.write(json.set("body", Json.read(post.body())));
    }

    static String tokenOf(String caller) {
        return "the-token-of-" + caller;
    }

    /** The header with that caller's token. */
    static String[] as(String caller) {
        return new String[] {"X-Pool-Token", tokenOf(caller)};
    }

    /** The agent's entry in a configuration, with its token. {@code more} are further keys, each after a comma. */
    static String agentEntry(String agent, String more) {
        String digest = ByteString.encodeUtf8(tokenOf(agent)).sha256().hex();
        return "  " + agent + ": {token_sha256: \"" + digest + "\"" + more + "}\n";
    }

    static String boardEntry(TestPool board, String more) {
        return "  " + board.name + ": {url: \"" + board.board.url() + "\"" + more + "}\n";
    }

    /** Starts a worker whose token is that of the caller {@code operator}, and returns once it has loaded these boards. */
    static RunningWorker startWithTokens(TestPool pool, TestPool... boards) {
        RunningWorker worker = pool.startConfigured("--api-token=" + tokenOf("operator"));
        eventually("the boards to be loaded")
                .until(() ->
                        Stream.of(boards).allMatch(board -> board.hash(Key.FEED).containsKey("seq")));
        return worker;
    }

    /** As {@link #startWithTokens}, for the pool's own board and these agents, each with its token. */
    static RunningWorker startWithAgents(TestPool pool, String... agents) {
        String entries = Stream.of(agents).map(agent -> agentEntry(agent, "")).collect(joining());
        pool.configure("boards:\n" + boardEntry(pool, "") + "agents:\n" + entries);
        return startWithTokens(pool, pool);
    }

    /** One request to the MCP endpoint with that caller's token. */
    static HttpAnswer mcpAs(RunningWorker worker, String caller, String query, String method, Object params) {
        String request = Json.write(Map.of("jsonrpc", "2.0", "id", 1, "method", method, "params", params));
        return worker.post(
                "/mcp" + query, request, "Content-Type", "application/json", "X-Pool-Token", tokenOf(caller));
    }

    /** The text of a tool's result, or of its refusal. */
    static String toolAs(RunningWorker worker, String caller, String tool, Object arguments) {
        return mcpAs(worker, caller, "", "tools/call", Map.of("name", tool, "arguments", arguments))
                .json()
                .at("/result/content/0/text")
                .asString();
    }

    /** The routes of the worker as it is really wired, which it has no other reason to show. */
    static List<HttpRoute> routesOf(RunningWorker worker) throws ReflectiveOperationException {
        return ((Api) field(field(worker.worker, "http"), "api")).routes();
    }

    private static Object field(Object owner, String name) throws ReflectiveOperationException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }

    static HttpAnswer mcp(RunningWorker worker, String query, String body) {
        String accept = "application/json, text/event-stream";
        return worker.post("/mcp" + query, body, "Content-Type", "application/json", "Accept", accept);
    }
}
