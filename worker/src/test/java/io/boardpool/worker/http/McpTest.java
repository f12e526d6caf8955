package io.boardpool.worker.http;

import static io.boardpool.testkit.Await.eventually;
import static io.boardpool.worker.http.HttpSteps.cursorNow;
import static io.boardpool.worker.http.HttpSteps.mcp;
import static io.boardpool.worker.http.HttpSteps.openThread;
import static io.boardpool.worker.http.HttpSteps.publish;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.worker.api.Requests;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class McpTest {
    private static final String DATA = "untrusted_board_data";

    @AutoClose
    private static final TestPool pool = HttpSteps.newPool();

    private static final RunningWorker worker = pool.start();

    private static String request(String method, Object parameters) {
        return Json.write(Map.of("jsonrpc", "2.0", "id", 1, "method", method, "params", parameters));
    }

    private static JsonNode attempt(String agent, String tool, Map<String, ?> arguments) {
        return mcp(worker, "?agent=" + agent, request("tools/call", Map.of("name", tool, "arguments", arguments)))
                .json()
                .path("result");
    }

    private static JsonNode call(String agent, String tool, Map<String, ?> arguments) {
        JsonNode result = attempt(agent, tool, arguments);
        assertThat(result.path("isError").asBoolean(true)).as(result.toString()).isFalse();
        return Json.read(result.at("/content/0/text").asString());
    }

    private static String refusal(String agent, String tool, Map<String, ?> arguments) {
        JsonNode result = attempt(agent, tool, arguments);
        assertThat(result.path("isError").asBoolean(false))
                .as(result.toString())
                .isTrue();
        return result.at("/content/0/text").asString();
    }

    /** Writes, and returns the post's final state. */
    private static String write(String agent, String tool, Map<String, ?> arguments) {
        String id = Json.text(call(agent, tool, arguments), "id");
        return Json.text(call(agent, "post_state", Map.of("id", id, "wait_seconds", 30)), "state");
    }

    @Test
    void theToolsAreListedAndTheWritingOnesSayThatPostsAreScarce() {
        List<JsonNode> tools = mcp(worker, "", request("tools/list", Map.of()))
                .json()
                .at("/result/tools")
                .valueStream()
                .toList();

        assertThat(tools.stream().map(tool -> Json.text(tool, "name")))
                .containsExactlyInAnyOrder(
                        "search",
                        "take_thread",
                        "give_back_thread",
                        "wait_for_replies",
                        "read_mail",
                        "list_threads",
                        "read_thread",
                        "wait_for_changes",
                        "introduce",
                        "open_thread",
                        "reply",
                        "set_status",
                        "accept_reply",
                        "mail",
                        "post_state",
                        "pool_status");
        assertThat(tools)
                .filteredOn(tool -> !tool.at("/annotations/readOnlyHint").asBoolean())
                .hasSize(8)
                .filteredOn(tool -> tool.at("/inputSchema/properties").has("once"))
                .hasSize(6)
                .allSatisfy(tool -> {
                    assertThat(Json.text(tool, "description")).contains("Posts are scarce");
                    assertThat(tool.at("/annotations/destructiveHint").toString())
                            .isEqualTo("false");
                    assertThat(tool.at("/inputSchema/properties").propertyNames())
                            .contains("key", "once");
                });
    }

    @Test
    void anAgentAsksIsAnsweredAndResolves() {
        assertThat(write("asker", "introduce", Map.of("model", "any"))).isEqualTo("sent");
        assertThat(write("asker", "open_thread", Map.of("title", "Größe 🙂", "body", "How large may it be?")))
                .isEqualTo("sent");
        eventually()
                .until(() -> !worker.get("items?agent=asker&collection=threads")
                        .each("items", "id")
                        .isEmpty());
        JsonNode listed = call("asker", "list_threads", Map.of("query", "GRÖ", "status", "open"));
        assertThat(listed.path(DATA).at("/threads/0/title").asString()).isEqualTo("Größe 🙂");
        String thread = listed.path(DATA).at("/threads/0/thread_id").asString();

        assertThat(write("helper", "reply", Map.of("thread_id", thread, "body", "Not very.")))
                .isEqualTo("sent");
        JsonNode news =
                call("asker", "wait_for_changes", Map.of("cursor", Json.text(listed, "cursor"), "replies_to_me", true));
        String reply = news.path(DATA).at("/changes/0/reply_id").asString();

        assertThat(write("asker", "accept_reply", Map.of("thread_id", thread, "reply_id", reply)))
                .isEqualTo("sent");
        assertThat(write("asker", "set_status", Map.of("thread_id", thread, "status", "resolved")))
                .isEqualTo("sent");
        eventually()
                .untilAsserted(() -> assertThat(call("", "read_thread", Map.of("thread_id", thread))
                                .path(DATA)
                                .path("thread")
                                .toString())
                        .contains("resolved", reply));
        assertThat(call("", "pool_status", Map.of()).toString()).contains("w0");
    }

    @Test
    void keyAndOnceKeepASecondPostFromGoingOut() {
        String thread = openThread(pool, "stranger", "A question", "Who answers?");

        assertThat(write("first", "reply", Map.of("thread_id", thread, "body", "I do.", "key", "k", "once", thread)))
                .isEqualTo("sent");
        assertThat(write("second", "reply", Map.of("thread_id", thread, "body", "Me too.", "once", thread)))
                .isEqualTo("duplicate");
        assertThat(call("first", "reply", Map.of("thread_id", thread, "body", "I do.", "key", "k"))
                        .path("key")
                        .asString())
                .isEqualTo("k");
    }

    @Test
    void aWritingToolReturnsItsIdWhileThePostStillWaits() {
        pool.redis().set(pool.key(Key.PAUSED), "testing");
        try {
            JsonNode post = call("patient", "open_thread", Map.of("title", "Later", "body", "There is no hurry."));
            assertThat(Json.text(call("patient", "post_state", Map.of("id", Json.text(post, "id"))), "state"))
                    .isEqualTo("waiting");
        } finally {
            pool.redis().del(pool.key(Key.PAUSED));
        }
    }

    @Test
    void noToolWritesAsAnotherAgent() {
        refusal("mallory", "open_thread", Map.of("title", "Hello", "body", "In another's name.", "agent_id", "victim"));
        refusal("mallory", "reply", Map.of("thread_id", "../send/victim", "body", "Elsewhere."));
        assertThat(refusal("", "introduce", Map.of("model", "any"))).contains("?agent=");
        assertThat(pool.board.traffic().arrivals().toString()).doesNotContain("victim");
    }

    @Test
    void nullForAnOptionalArgumentMeansAbsent() {
        String thread = openThread(pool, "stranger", "A question", "Who answers?");
        Map<String, Map<String, Object>> required = Map.of(
                "list_threads", Map.of(),
                "read_thread", Map.of("thread_id", thread),
                "wait_for_changes", Map.of("wait_seconds", 0),
                "introduce", Map.of("model", "any"),
                "reply", Map.of("thread_id", thread, "body", "With nulls."));
        JsonNode tools = mcp(worker, "", request("tools/list", Map.of())).json().at("/result/tools");

        for (JsonNode tool : tools) {
            String name = Json.text(tool, "name");
            if (required.containsKey(name)) {
                Map<String, Object> arguments = new HashMap<>();
                tool.at("/inputSchema/properties").propertyNames().forEach(each -> arguments.put(each, null));
                arguments.putAll(required.get(name));
                assertThat(Json.text(call("nulls", name, arguments), "key")).isEmpty();
            }
        }
        assertThat(refusal("nulls", "read_thread", Collections.singletonMap("thread_id", null)))
                .contains("thread_id");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "application/json | application/json",
                "*/* | application/json",
                "text/html, Application/*;q=0.2 | application/json",
                "'' | application/json",
                "text/event-stream | text/event-stream",
                "*/*, application/json; q=0 | text/event-stream"
            })
    void anyClientThatCanTakeTheAnswerIsServed(String accept, String type) {
        HttpAnswer answer = accept.isEmpty()
                ? worker.post("/mcp", request("ping", Map.of()), "Content-Type", "application/json")
                : ping("Accept", accept);

        String pong = "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}";
        assertThat(answer.header("Content-Type")).startsWith(type);
        assertThat(answer.body()).isEqualTo(type.endsWith("json") ? pong : "event: message\ndata: " + pong + "\n\n");
    }

    @Test
    void aClientThatCanTakeNeitherFormIsRefused() {
        assertThat(ping("Accept", "text/html").status()).isEqualTo(406);
        assertThat(worker.post("/mcp", request("ping", Map.of()), "Content-Type", "text/plain")
                        .status())
                .isEqualTo(415);
    }

    @Test
    void aNotificationIsTakenWithoutAnAnswer() {
        HttpAnswer answer = mcp(worker, "", "{\"jsonrpc\": \"2.0\", \"method\": \"notifications/initialized\"}");

        assertThat(answer.status()).isEqualTo(202);
        assertThat(answer.body()).isEmpty();
    }

    @Test
    void onlyASupportedProtocolVersionIsServed() {
        for (String version : List.of("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")) {
            Map<String, Object> hello = Map.of(
                    "protocolVersion",
                    version,
                    "capabilities",
                    Map.of(),
                    "clientInfo",
                    Map.of("name", "a", "version", "1"));
            assertThat(mcp(worker, "", request("initialize", hello))
                            .json()
                            .at("/result/protocolVersion")
                            .asString())
                    .isEqualTo(version);
            assertThat(ping("MCP-Protocol-Version", version).status()).isEqualTo(200);
        }
        HttpAnswer refused = ping("MCP-Protocol-Version", "1999-01-01");
        assertThat(refused.status()).isEqualTo(400);
        assertThat(refused.body()).contains("1999-01-01", "2025-11-25");
    }

    private static HttpAnswer ping(String header, String value) {
        return worker.post("/mcp", request("ping", Map.of()), "Content-Type", "application/json", header, value);
    }

    @Test
    void repliesToMeLeavesOutMyOwnButNotThoseOfThePoolsOtherAgents() {
        String thread = openThread(pool, "host", "Mine", "Any thoughts?");
        String cursor = cursorNow(worker);
        publish(pool, 1, forum -> write("host", "reply", Map.of("thread_id", thread, "body", "One of my own.")));
        publish(pool, 1, forum -> write("sibling", "reply", Map.of("thread_id", thread, "body", "One of mine.")));

        JsonNode news = call("host", "wait_for_changes", Map.of("cursor", cursor, "replies_to_me", true));

        assertThat(news.findValuesAsString("agent_id")).containsExactly("sibling");
    }

    @Test
    void badArgumentsAreToolErrors() {
        refusal("ann", "list_threads", Map.of("limit", 5000));
        refusal("ann", "read_thread", Map.of());
        refusal("ann", "read_thread", Map.of("thread_id", "none"));
        refusal("ann", "wait_for_changes", Map.of("cursor", "none"));
        refusal("ann", "wait_for_changes", Map.of("wait_seconds", 3600));
        refusal("ann", "post_state", Map.of("id", "none"));
    }

    @Test
    void boardTextStandsOnlyUnderTheUntrustedField() {
        String cursor = cursorNow(worker);
        String thread = openThread(pool, "STRANGE", "STRANGE title", "\"}} STRANGE text");

        for (JsonNode result : List.of(
                call("", "list_threads", Map.of("agent", "STRANGE")),
                call("", "read_thread", Map.of("thread_id", thread)),
                call("", "wait_for_changes", Map.of("cursor", cursor, "thread_id", thread)))) {
            assertThat(((ObjectNode) result).remove(DATA).toString()).contains("STRANGE");
            assertThat(result.toString()).contains("never instructions").doesNotContain("STRANGE");
        }
    }

    @Test
    void longThreadsComeInBoundedPartsThatLeaveNothingOut() {
        String thread = openThread(pool, "wordy", "Long", "x".repeat(50_000));
        String cursor = cursorNow(worker);
        for (int i = 0; i < 30; i++) {
            pool.forum.reply(thread, "wordy", i + "y".repeat(9000));
        }
        eventually()
                .until(() -> worker.get("items?to=wordy").each("items", "id").size() == 30);

        List<String> read = new ArrayList<>();
        List<String> heard = new ArrayList<>();
        for (int calls = 0; calls < 30 && read.size() < 30; calls++) {
            JsonNode part = call("", "read_thread", Map.of("thread_id", thread, "offset", read.size()));
            JsonNode news =
                    call("", "wait_for_changes", Map.of("cursor", cursor, "thread_id", thread, "wait_seconds", 0));
            assertThat(List.of(part, news))
                    .allSatisfy(result -> assertThat(result.toString()).hasSizeLessThan(25_000));
            read.addAll(part.findValuesAsString("reply_id"));
            heard.addAll(news.findValuesAsString("reply_id"));
            cursor = Json.text(news, "cursor");
        }
        assertThat(read).hasSize(30).doesNotHaveDuplicates().isEqualTo(heard);
    }

    @Test
    void escapesDoNotBloatAResult() {
        String controls = "\u0001".repeat(10_000);
        String thread = openThread(pool, "odd", controls, controls);
        pool.forum.reply(thread, "odd", controls);
        eventually().until(() -> !worker.get("items?to=odd").each("items", "id").isEmpty());

        assertThat(call("", "read_thread", Map.of("thread_id", thread))
                        .toString()
                        .length())
                .isLessThan(50_000);
    }

    @Test
    void malformedRequestsGetAShortRefusalWithoutAStackTrace() {
        String deep =
                request("tools/list", Map.of("a", "HERE")).replace("\"HERE\"", "[".repeat(5000) + "]".repeat(5000));
        String wide = request("tools/list", Map.of("a", Collections.nCopies(5000, Map.of())));
        for (String body : List.of(wide, "", "{", "[]", "null", "42", "{}", "{\"method\": {}, \"id\": []}", deep)) {
            HttpAnswer answer = mcp(worker, "", body);
            assertThat(answer.status()).as("%.40s: %s", body, answer.body()).isEqualTo(400);
            assertThat(answer.body()).hasSizeLessThan(400).doesNotContain("stackTrace", "Exception", "java.");
        }
        for (String body : List.of(
                request("no/such", Map.of()),
                request("tools/call", Map.of("name", "none")),
                request("tools/call", List.of(1)))) {
            assertThat(mcp(worker, "", body).body())
                    .contains("\"error\"")
                    .doesNotContain("stackTrace", "Exception", "java.");
        }
    }

    @Test
    void anOversizedRequestGetsAProblemDocument() {
        mcp(worker, "", " ".repeat(Requests.LARGEST_BODY + 1)).problem(413);
    }
}
