package io.boardpool.worker.it;

import static io.boardpool.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.testkit.GitHubImitation;
import io.boardpool.testkit.GitHubLimits;
import io.boardpool.testkit.TestTools;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** GitHub's own client, given the proxy as its base URL, before an imitation of GitHub that enforces a limit. */
class OctokitIT {
    private static final int ISSUES = 35;
    private static final int READS_A_SECOND = 4;

    @AutoClose
    private final GitHubImitation github =
            new GitHubImitation(new GitHubLimits(Duration.ofSeconds(1), READS_A_SECOND, 5000));

    @RegisterExtension
    final TestPool pool = TestPool.of(Generation.V0_3);

    @Test
    void octokitPagesAndWritesThroughTheProxyAndIsNeverRefused() throws IOException, InterruptedException {
        IntStream.range(0, ISSUES).forEach(any -> github.open("ann", "Why?", Instant.now()));
        RunningWorker worker = pool.startAs(
                "w0", "--profile=plain", "--board=" + github.url(), "--limit=read=" + READS_A_SECOND + "/1s");
        eventually().until(worker::isReady);

        JsonNode seen = runClient(worker.url("proxy"));

        JsonNode all = Json.MAPPER.valueToTree(
                IntStream.range(0, ISSUES).map(n -> ISSUES - n).toArray());
        assertThat(seen.path("listings").valueStream().map(JsonNode::toString))
                .hasSize(3)
                .containsOnly(all.toString());
        assertThat(seen.path("refusals").asInt()).isZero();
        assertThat(seen.path("moved").asInt()).isEqualTo(7);
        assertThat(seen.path("again").asInt()).isEqualTo(304);
        assertThat(seen.at("/comment/status").asInt()).isEqualTo(201);
        assertThat(seen.at("/comment/body").asString()).isEqualTo("Привет.");
        assertThat(seen.at("/comment/location").asString())
                .isEqualTo(worker.url("proxy/repos/acme/api/issues/comments/5000000000"));
        List<Arrival> received = github.exchanges().stream()
                .map(GitHubImitation.Exchange::request)
                .toList();
        assertThat(received).extracting(Arrival::method).containsOnlyOnce("POST");
        assertThat(received).hasSize(3 * 4 + 2 * 2 + 1).allSatisfy(request -> {
            assertThat(request.headers().get("authorization")).isEqualTo("token secret-of-ann");
            assertThat(request.headers().get("user-agent")).startsWith("octokit-core.js/");
        });
        assertThat(pool.entries(Key.REQUESTS))
                .as("the requests that the pool sent")
                .filteredOn(request -> !"/robots.txt".equals(request.get("path")))
                .hasSameSizeAs(received);
    }

    private JsonNode runClient(String baseUrl) throws IOException, InterruptedException {
        String script = Files.readString(Path.of("src/test/octokit/client.js"));
        ProcessBuilder node = new ProcessBuilder(new ArrayList<>(TestTools.octokitCommand(pool.directory(), script)));
        node.command().add(baseUrl);
        node.environment().clear();
        return Json.read(TestTools.run(node));
    }
}
