package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.testkit.Output;
import io.boardpool.testkit.WorkerProcess;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class DemoIT extends ProcessTestBase {
    /** An invalid setting. If the demo passed it on to its workers, none would start. */
    private static final Map<String, String> USERS_SETTING = Map.of("BOARDPOOL_MAX_ATTEMPTS", "0");

    @Test
    void theDemoRunsToItsEndAndLeavesNothingBehind() {
        WorkerProcess demo = pool.command(USERS_SETTING, "", "demo");
        List<ProcessHandle> children = awaitChildren(demo);

        Output output = demo.awaitExit();

        assertThat(output.exitCode()).isZero();
        assertThat(output.out())
                .containsSubsequence(
                        "24 posts at once",
                        "baseline",
                        "Idea 1 of 10",
                        "SIGKILL",
                        "took over",
                        "Idea 10 of 10",
                        "429s  0",
                        "24 of 24 posts on the board, 0 doubled",
                        "The limits held",
                        "XREAD",
                        "--keep");
        assertAgentsTookTurns(
                output.out().lines().filter(line -> line.startsWith("* ")).toList());
        assertNothingLeft(demo, children);
    }

    @Test
    void aKeptDemoPrintsAProxyUrlAndAnMcpConfigurationThatWork() throws IOException, InterruptedException {
        WorkerProcess demo = pool.command(Map.of(), "", "demo", "--keep");
        List<ProcessHandle> children = awaitChildren(demo);
        eventually("the end of the tour")
                .atMost(Duration.ofMinutes(3))
                .failFast("the demo ended", () -> !demo.isAlive())
                .until(() -> demo.out().contains("until Ctrl-C"));

        JsonNode server = Json.read(lineWith(demo, "mcpServers")).at("/mcpServers/boardpool");
        assertThat(Json.text(server, "type")).isEqualTo("http");
        assertThat(send(HttpRequest.newBuilder(URI.create(lineWith(demo, "/proxy") + "/board.json"))))
                .contains("Idea 10 of 10");
        assertThat(send(HttpRequest.newBuilder(URI.create(Json.text(server, "url")))
                        .headers("Content-Type", "application/json", "Accept", "application/json, text/event-stream")
                        .POST(BodyPublishers.ofString("{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/list\"}"))))
                .contains("open_thread");

        demo.terminate();
        assertNothingLeft(demo, children);
    }

    @Test
    void sigtermEndsTheDemoQuietlyAndLeavesNothingBehind() {
        WorkerProcess demo = pool.command(Map.of(), "", "demo", "--keep");
        List<ProcessHandle> children = awaitChildren(demo);

        assertThat(demo.terminate().err()).doesNotContain("boardpool:", "WARN", "Exception");

        assertNothingLeft(demo, children);
    }

    @Test
    void aWorkerThatDiesUnaskedEndsTheDemoWithItsLog() {
        WorkerProcess demo = pool.command(Map.of(), "", "demo");
        List<ProcessHandle> children = awaitChildren(demo);

        children.stream()
                .filter(child -> demo.out().contains("worker-2 (pid " + child.pid() + ")"))
                .forEach(ProcessHandle::destroyForcibly);
        Output output = demo.awaitExit();

        assertThat(output.exitCode()).isEqualTo(1);
        assertThat(output.err()).contains("boardpool: worker-2 ended with exit code 137", "The log of worker-2");
        assertNothingLeft(demo, children);
    }

    /** Not strict rotation: an agent whose post is slow on the wire lets the others pass. */
    private static void assertAgentsTookTurns(List<String> posts) {
        assertThat(posts).hasSize(24);
        String shown = String.join("\n", posts);
        Map.of("Idea", 10, "Erratum", 7, "Report", 7)
                .forEach((subject, count) -> assertThat(shown)
                        .containsSubsequence(IntStream.rangeClosed(1, count)
                                .mapToObj(n -> subject + " " + n + " of")
                                .toList()));
        assertThat(shown)
                .containsSubsequence("Erratum 1 of", "Idea 10 of")
                .containsSubsequence("Report 1 of", "Idea 10 of");
    }

    private static String lineWith(WorkerProcess demo, String text) {
        return demo.out()
                .lines()
                .filter(line -> line.contains(text))
                .findFirst()
                .orElseThrow()
                .strip();
    }

    private static String send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return HttpClient.newHttpClient()
                .send(request.timeout(Duration.ofSeconds(30)).build(), BodyHandlers.ofString())
                .body();
    }

    private static List<ProcessHandle> awaitChildren(WorkerProcess demo) {
        eventually("the demo's workers")
                .failFast("the demo ended", () -> !demo.isAlive())
                .until(() -> demo.out().contains("worker-3 (pid"));
        List<ProcessHandle> children = demo.descendants();
        assertThat(children).as("a Redis and three workers").hasSizeGreaterThanOrEqualTo(4);
        return children;
    }

    private static void assertNothingLeft(WorkerProcess demo, List<ProcessHandle> children) {
        List<ProcessHandle> left =
                children.stream().filter(ProcessHandle::isAlive).toList();
        left.forEach(ProcessHandle::destroyForcibly);
        assertThat(left).isEmpty();
        assertThat(demo.temporaryDirectory()).isEmptyDirectory();
    }
}
