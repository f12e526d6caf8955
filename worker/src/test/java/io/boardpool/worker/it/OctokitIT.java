package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import io.boardpool.worker.proxy.LoopbackApi;
import io.boardpool.worker.proxy.LoopbackApi.Received;
import io.boardpool.worker.proxy.LoopbackApi.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** GitHub's own client, given the proxy as its base URL, before an imitation of GitHub that enforces a limit. */
class OctokitIT {
    private static final int ISSUES = 35;
    private static final int PAGE = 10;
    private static final int READS_A_SECOND = 4;
    private static final String JSON = "application/json; charset=utf-8";

    @AutoClose
    private final LoopbackApi github = new LoopbackApi();

    @RegisterExtension
    final TestPool pool = TestPool.of(Generation.V0_3);

    private final Deque<Long> latestReadsNanos = new ArrayDeque<>();

    @Test
    void octokitPagesAndWritesThroughTheProxyAndIsNeverRefused() throws IOException, InterruptedException {
        github.answer(this::imitate);
        RunningWorker worker = pool.startAs(
                "w0", "--profile=plain", "--board=" + github.url(), "--limit=read=" + READS_A_SECOND + "/1s");
        eventually().until(worker::isReady);

        JsonNode seen = runClient(worker.url("proxy"));

        JsonNode all = Json.MAPPER.valueToTree(IntStream.rangeClosed(1, ISSUES).toArray());
        assertThat(seen.path("listings").valueStream().map(JsonNode::toString))
                .hasSize(3)
                .containsOnly(all.toString());
        assertThat(seen.path("refusals").asInt()).isZero();
        assertThat(seen.path("moved").asInt()).isEqualTo(7);
        assertThat(seen.path("again").asInt()).isEqualTo(304);
        assertThat(seen.at("/comment/status").asInt()).isEqualTo(201);
        assertThat(seen.at("/comment/body").asString()).isEqualTo("Привет.");
        assertThat(seen.at("/comment/location").asString())
                .isEqualTo(worker.url("proxy/repos/acme/api/issues/comments/1"));
        assertThat(github.received("/comments")).hasSize(1);
        assertThat(github.received("/repos")).hasSize(3 * 4 + 2 * 2 + 1).allSatisfy(request -> {
            assertThat(request.header("Authorization")).isEqualTo("token secret-of-ann");
            assertThat(request.header("User-Agent")).startsWith("octokit-core.js/");
        });
        assertThat(pool.entries(Key.REQUESTS))
                .as("the requests that the pool sent")
                .hasSameSizeAs(github.received(""));
    }

    private JsonNode runClient(String baseUrl) throws IOException, InterruptedException {
        Path directory = Files.createDirectory(pool.directory().resolve("octokit"));
        Files.createSymbolicLink(
                directory.resolve("node_modules"), TestTools.find("octokit").resolve("node_modules"));
        Path script = Files.copy(Path.of("src/test/octokit/client.js"), directory.resolve("client.mjs"));
        ProcessBuilder node = new ProcessBuilder(TestTools.find("node").toString(), script.toString(), baseUrl);
        node.environment().clear();
        return Json.read(TestTools.run(node));
    }

    /** As GitHub does, it names later pages and a moved issue by the repository's id. */
    private Reply imitate(Received request) {
        String target = request.target();
        if (request.method().equals("POST")) {
            String location = github.url() + "/repos/acme/api/issues/comments/1";
            return Reply.of(201, request.text(), "Content-Type", JSON, "Location", location);
        }
        if (isTooFast()) {
            return Reply.of(403, "{\"message\": \"You have exceeded a secondary rate limit.\"}", "Content-Type", JSON);
        }
        if (target.equals("/repos/acme/api/issues/7")) {
            return Reply.of(301, "", "Location", github.url() + "/repositories/1/issues/7");
        }
        if (target.equals("/repositories/1/issues/7")) {
            return request.header("If-None-Match").equals("\"7\"")
                    ? Reply.of(304, "", "ETag", "\"7\"")
                    : Reply.of(200, "{\"number\": 7}", "Content-Type", JSON, "ETag", "\"7\"");
        }
        return page(target.contains("&page=") ? Integer.parseInt(target.replaceFirst(".*&page=", "")) : 1);
    }

    private Reply page(int number) {
        List<Map<String, Integer>> issues = IntStream.rangeClosed(
                        PAGE * (number - 1) + 1, Math.min(PAGE * number, ISSUES))
                .mapToObj(issue -> Map.of("number", issue))
                .toList();
        String link = "<" + github.url() + "/repositories/1/issues?per_page=" + PAGE + "&page=%d>; rel=\"%s\"";
        String next = PAGE * number < ISSUES ? link.formatted(number + 1, "next") + ", " : "";
        return Reply.of(200, Json.write(issues), "Content-Type", JSON, "Link", next + link.formatted(1, "first"));
    }

    private boolean isTooFast() {
        long now = System.nanoTime();
        latestReadsNanos.addLast(now);
        return latestReadsNanos.size() > READS_A_SECOND
                && now - latestReadsNanos.removeFirst() < Duration.ofSeconds(1).toNanos();
    }
}
