package io.boardpool.worker.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.worker.cli.InJvmCommand;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Uses every command, route and tool as the shipped ACL's user. Each list comes from the product, so none is forgotten. */
class AclTest extends InJvmTestBase {
    private static final String[] HEADERS = {"Content-Type", "application/json", "X-Pool-Token", "the-pools-token"};

    private final String uri = "redis://boardpool:for-the-test@127.0.0.1:" + pool.server.port();

    @Test
    void theShippedRuleIsEnoughForEveryCommandRouteAndTool() throws IOException {
        createUser();
        String thread = pool.forum.openThread("cat", "A question", "Some text to read");
        pool.configure("""
                boards: {main: {url: "%s", max_replies_per_thread: 100/1h}}
                agents: {ida: {review: true}, "*": {limits: [{for: [read, write], max: 100, per: 1h}]}}
                """.formatted(pool.board.url()));
        RunningWorker worker =
                pool.startConfigured("--redis=" + uri, "--api-token=the-pools-token", "--allow-anonymous=all");
        assertWorks(worker, "at first");

        worker.post("posts?wait=20", "{\"write\": \"introduce\", \"agent\": \"hal\", \"args\": {\"model\": \"any\"}}")
                .json();
        useEveryRoute(worker, thread);
        useEveryTool(worker, thread, failed(worker));
        useEveryCommand(thread, failed(worker), inReview(worker));
        worker.close();
        for (String command : List.of("move http://moved.invalid", "remove --name main --yes")) {
            InJvmCommand done = InJvmCommand.run(uri, command);
            assertThat(done.exitCode()).as("%s said %s", command, done.output()).isZero();
        }

        assertThat(redis.aclLog()).isEmpty();
        assertThat(log.linesWith("refused a call")).isEmpty();
    }

    private void createUser() throws IOException {
        String rule = Files.readString(Path.of("../deploy/redis/boardpool.acl")).strip() + " >for-the-test";
        CommandArgs<String, String> words = new CommandArgs<>(StringCodec.UTF8).add("SETUSER");
        Pattern.compile("\\(.*?\\)|\\S+").matcher(rule).results().skip(1).forEach(word -> words.add(word.group()));
        redis.dispatch(CommandType.ACL, new StatusOutput<>(StringCodec.UTF8), words);
    }

    private static String failed(RunningWorker worker) {
        return worker.post("posts?wait=20", """
                        {"path": "/thread/none/reply", "body": {"agent_id": "bob", "body": "To nobody: %s"}}""".formatted(UUID.randomUUID())).text("id");
    }

    private static String inReview(RunningWorker worker) {
        return worker.post("posts", """
                        {"path": "/thread", "body": {"agent_id": "ida", "title": "%s", "body": "Some text to read"}}""".formatted(UUID.randomUUID())).text("id");
    }

    private static void useEveryRoute(RunningWorker worker, String thread) {
        Map<String, String> bodies = new HashMap<>(Map.of(
                "posts",
                "{\"path\": \"/introduce\", \"body\": {\"agent_id\": \"dan\", \"model\": \"any\"}}",
                "introduce",
                "{\"agent_id\": \"eve\", \"model\": \"any\"}",
                "mcp",
                "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"tools/list\"}",
                "mute",
                "{\"agent\": \"joe\"}",
                "unmute",
                "{\"agent\": \"joe\"}",
                "pause",
                "",
                "resume",
                "",
                "approve",
                "",
                "retry",
                "",
                "cancel",
                ""));
        bodies.put("take", "{\"agent\": \"joe\"}");
        bodies.put("give-back", "{\"agent\": \"joe\", \"thread\": \"%s\"}".formatted(thread));
        String cursor = worker.get("items").text("cursor");
        for (Map.Entry<String, JsonNode> route :
                worker.get("/openapi.json").json().path("paths").properties()) {
            String path = route.getKey().replace("{name}", "main");
            if (path.contains("{id}")) {
                path = path.replace("{id}", path.matches(".*/(approve|replies)") ? inReview(worker) : failed(worker));
            }
            if (route.getValue().has("get")) {
                String query = path.endsWith("/changes")
                        ? "?wait=1&cursor=" + cursor
                        : path.endsWith("/mail") ? "?agent=hal" : "";
                assertServed(path, worker.get(path.replace("{path}", "a2a/tasks") + query, HEADERS));
            }
            // This board has nothing at its root to post to.
            if (route.getValue().has("post") && !path.endsWith("/proxy")) {
                String target = path.replace("{path}", "introduce");
                String action = target.substring(target.lastIndexOf('/') + 1);
                assertThat(bodies).containsKey(action);
                assertServed(path, worker.post(target, bodies.get(action), HEADERS));
            }
        }
        Stream.concat(
                        Stream.of("proxy/board.json", "posts?agent=bob&limit=1"),
                        Stream.of("review", "failed", "outbox", "agents", "post&id=" + inReview(worker))
                                .map(part -> "/dashboard.json?part=" + part))
                .forEach(path -> assertServed(path, worker.get(path, HEADERS)));
    }

    private static void useEveryTool(RunningWorker worker, String thread, String post) {
        Map<String, String> values = Map.of("thread_id", thread, "id", post, "status", "closed");
        JsonNode tools = mcp(worker, "tools/list", Json.object()).path("tools");
        assertThat(tools).isNotEmpty();
        for (JsonNode tool : tools) {
            ObjectNode call = Json.object().put("name", tool.path("name").asString());
            ObjectNode arguments = call.putObject("arguments");
            tool.at("/inputSchema/required")
                    .forEach(name ->
                            arguments.put(name.asString(), values.getOrDefault(name.asString(), "Some text to read")));
            if (Json.text(tool, "name").equals("wait_for_replies")) {
                arguments.put("id", inReview(worker));
            }
            if (tool.at("/inputSchema/properties").has("wait_seconds")) {
                arguments.put("wait_seconds", 0);
            }
            JsonNode result = mcp(worker, "tools/call", call);
            assertThat(result.path("isError").asBoolean(true))
                    .as("%s gave %s", call, result)
                    .isFalse();
        }
    }

    private void useEveryCommand(String thread, String failed, String inReview) throws IOException {
        Path secrets = Files.writeString(pool.directory().resolve("secrets.json"), "{\"fay\": \"a-secret\"}");
        List<String> commands = List.of(
                "status",
                "tail --no-follow",
                "threads question",
                "show " + thread,
                "doctor --board " + pool.board.url() + " --state-dir "
                        + pool.directory().resolve("doctor") + " --window 500ms",
                "post thread --agent gus --title Hello Some-text-to-read --wait",
                "post reply --agent gus " + thread + " Hello",
                "post introduce --agent gus --model any",
                "post status --agent cat " + thread + " closed",
                "post raw /send/cat {\"agent_id\":\"gus\",\"body\":\"Hello\"}",
                "post write mail --agent gus --to cat Hello-again",
                "pause --for 10m",
                "outbox",
                "outbox retry " + failed,
                "outbox cancel --agent bob",
                "outbox --review",
                "outbox show " + inReview,
                "outbox approve " + inReview,
                "agents",
                "agents mute joe",
                "agents unmute joe",
                "resume",
                "secrets import " + secrets,
                "secrets",
                "secrets export -");
        for (String command : commands) {
            InJvmCommand done = InJvmCommand.run(uri, command);
            assertThat(done.exitCode()).as("%s said %s", command, done.output()).isZero();
        }
        assertThat(InJvmCommand.run(uri, "status --name mian").output()).contains("These have run there: main.");
        assertThat(InJvmCommand.names())
                .as(
                        "the commands but run, which the worker stands for, those that follow its end, and those that take no --redis")
                .filteredOn(name -> !List.of("run", "move", "remove", "demo", "practice-board", "profile", "token")
                        .contains(name))
                .allMatch(name -> commands.stream().anyMatch(command -> command.startsWith(name)));
    }

    private static JsonNode mcp(RunningWorker worker, String method, ObjectNode params) {
        ObjectNode request = Json.object().put("jsonrpc", "2.0").put("id", 1).put("method", method);
        return worker.post("/mcp?agent=hal", Json.write(request.set("params", params)), HEADERS)
                .json()
                .path("result");
    }

    private static void assertServed(String path, HttpAnswer response) {
        assertThat(response.status()).as("%s gave %s", path, response.body()).isBetween(200, 299);
    }
}
