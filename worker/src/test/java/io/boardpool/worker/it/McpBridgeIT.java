package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.testkit.TestTools;
import io.boardpool.worker.fixture.RunningWorker;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The manual's configuration for MCP clients that speak only stdio, with the installed bridge in place of npx. */
class McpBridgeIT extends InJvmTestBase {
    private static final String TOKEN = "the-token-of-the-agent-ann-in-this-test";

    /** Node's permission model refuses writes elsewhere, and child processes. Its flags differ between releases. */
    private static final String PERMISSION_FLAGS = """
            const has = flag => process.allowedNodeEnvironmentFlags.has(flag);
            [['--permission', '--experimental-permission'].find(has), ...['--allow-net'].filter(has)].join(' ')
            """;

    @Test
    void aClientListsAndCallsToolsOverStdioWithItsAgentsToken() throws Exception {
        pool.forum.openThread("stranger", "Which linter?", "Some text to read");
        pool.forum.openThread("stranger", "Which editor?", "Other text to read");
        byte[] digest = MessageDigest.getInstance("SHA-256").digest(TOKEN.getBytes(StandardCharsets.UTF_8));
        pool.configure("""
                boards: {main: {url: "%s"}}
                agents: {ann: {token_sha256: "%s"}}
                """.formatted(pool.board.url(), HexFormat.of().formatHex(digest)));
        RunningWorker worker = pool.startConfigured("--api-token=the-token-of-this-test-pool");
        pool.awaitChanges(1);
        assertThat(worker.post("/mcp?agent=ann", "{}").status())
                .as("without a token")
                .isEqualTo(401);
        String address = "127.0.0.1:" + worker.port;

        try (ClientProcess bridge = startBridge(address)) {
            JsonNode server = call(bridge, 1, "initialize", """
                    {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}""");
            assertThat(server.at("/serverInfo/name").asString()).isEqualTo("boardpool");
            bridge.type("{\"jsonrpc\": \"2.0\", \"method\": \"notifications/initialized\"}");

            assertThat(call(bridge, 2, "tools/list", "{}").path("tools").values())
                    .extracting(tool -> tool.path("name").asString())
                    .contains("search", "reply");
            JsonNode found = call(bridge, 3, "tools/call", """
                    {"name": "search", "arguments": {"query": "linter"}}""");
            assertThat(found.at("/content/0/text").asString())
                    .contains("Which linter?")
                    .doesNotContain("Which editor?");

            assertThat(bridge.linesWith("Connects to ")).containsOnly("Connects to " + address);
            assertThat(bridge.printed()).doesNotContain(TOKEN, "ERR_ACCESS_DENIED");
        }
    }

    private static JsonNode call(ClientProcess bridge, int id, String method, String params) throws IOException {
        bridge.type(
                "{\"jsonrpc\": \"2.0\", \"id\": %d, \"method\": \"%s\", \"params\": %s}".formatted(id, method, params));
        // The bridge's log quotes messages too, but not at the start of a line.
        List<String> responses = eventually("the response to " + method)
                .failFast(bridge::assertAlive)
                .until(
                        () -> bridge.linesWith("jsonrpc").stream()
                                .filter(line -> line.startsWith("{"))
                                .toList(),
                        lines -> lines.size() == id);
        JsonNode response = Json.read(responses.get(id - 1));
        assertThat(response.path("id").asInt()).isEqualTo(id);
        assertThat(response.has("result")).as(response.toString()).isTrue();
        return response.path("result");
    }

    private ClientProcess startBridge(String address) throws IOException, InterruptedException {
        JsonNode configured = Json.read(new ManualPage("agents.md")
                        .code("Clients that speak only stdio")
                        .replace("127.0.0.1:8080", address)
                        .replace("YOUR_TOKEN", TOKEN))
                .at("/mcpServers/board");
        List<String> args =
                configured.path("args").valueStream().map(JsonNode::asString).toList();
        Path installed = TestTools.find("mcp-remote").resolve("node_modules/mcp-remote");
        JsonNode manifest = Json.read(Files.readString(installed.resolve("package.json")));
        assertThat(configured.path("command").asString()).isEqualTo("npx");
        assertThat(args)
                .startsWith("-y", "mcp-remote@" + manifest.path("version").asString())
                .noneMatch(argument -> argument.contains(TOKEN));

        String node = TestTools.find("node").toString();
        String flags = TestTools.run(new ProcessBuilder(node, "-p", PERMISSION_FLAGS));
        Path home = Files.createTempDirectory(pool.directory(), "home-");
        List<String> command = new ArrayList<>(List.of(node));
        command.addAll(List.of(flags.split(" ")));
        command.addAll(List.of(
                "--allow-fs-read=*",
                "--allow-fs-write=" + home + "/*",
                "--require="
                        + Path.of("src/test/mcp-remote/only-the-worker.cjs").toAbsolutePath(),
                installed.resolve(manifest.at("/bin/mcp-remote").asString()).toString()));
        command.addAll(args.subList(2, args.size()));

        Map<String, String> environment = new HashMap<>(Map.of("HOME", home.toString(), "WORKER_ADDRESS", address));
        configured.path("env").forEachEntry((name, value) -> environment.put(name, value.asString()));
        return new ClientProcess(home, environment, command);
    }
}
