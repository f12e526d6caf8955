package io.boardpool.worker.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.common.Post;
import io.boardpool.worker.cli.RunFlags;
import io.boardpool.worker.fixture.HttpAnswer;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccessTest {
    private static final String TOKEN = "a-token-for-tests";
    private static final String POST = PostsTest.envelope(Post.thread("ann", "Hello", "A text that is long enough."));

    private static Site site;
    private static Door plain;
    private static Door guarded;
    private static Door proxyOpen;
    private static Door allOpen;

    @BeforeAll
    static void start(@TempDir Path state) throws IOException {
        site = new Site(state);
        plain = site.worker();
        guarded = site.worker("--api-token-file=" + Files.writeString(state.resolve("token"), TOKEN + "\r\n"));
        proxyOpen = site.worker("--api-token=" + TOKEN, "--allow-anonymous=proxy");
        allOpen = site.worker("--api-token=" + TOKEN, "--allow-anonymous=all");
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    private static int statusOf(Door door, String path, String... headers) {
        try (Line line = door.open(path, headers)) {
            return line.status();
        }
    }

    @Test
    void theHostMustNameThisMachineUnlessTheTokenComesAlong() {
        for (String host : List.of("localhost", "LOCALHOST:80", "127.0.0.1:8080", "[::1]:8080")) {
            assertThat(statusOf(plain, "status", "Host: " + host)).as(host).isEqualTo(200);
        }
        for (String host : List.of("page.example", "localhost.page.example", "127.0.0.1.page.example")) {
            assertThat(statusOf(plain, "status", "Host: " + host)).as(host).isEqualTo(403);
        }
        assertThat(statusOf(guarded, "status", "Host: pool.example", "X-Pool-Token: " + TOKEN))
                .isEqualTo(200);
    }

    @Test
    void aWebPageCannotPost() {
        for (Door door : List.of(plain, allOpen)) {
            for (String path : List.of("posts", "proxy/thread", "/mcp?agent=ann")) {
                for (String origin : List.of("https://page.example", "null", "http://127.0.0.1:1")) {
                    door.post(path, POST, "Origin", origin).problem(403);
                }
            }
        }
        plain.get("proxy/instructions", "Sec-Fetch-Site", "cross-site").problem(403);
        assertThat(plain.get("status", "Origin", "http://127.0.0.1:" + plain.port())
                        .status())
                .isEqualTo(200);
        assertThat(site.board().traffic().requests("POST")).isZero();
    }

    @Test
    void theTokenGuardsEverythingButTheProbes() {
        for (String path : List.of(
                "status", "items", "changes", "posts", "proxy/health", "/openapi.json", "/", "/metrics", "/nowhere")) {
            HttpAnswer answer = guarded.get(path);
            answer.problem(401);
            assertThat(answer.header("WWW-Authenticate")).isNotEmpty();
        }
        guarded.post("posts", POST).problem(401);
        guarded.mcp("?agent=ann", "{}").problem(401);
        assertThat(statusOf(guarded, "/livez", "Host: pod.example")).isEqualTo(200);
        assertThat(statusOf(guarded, "/readyz", "Host: pod.example")).isEqualTo(200);
    }

    @Test
    void theTokenComesInItsHeaderOrAsABearerOutsideTheProxy() {
        String basic = "Basic " + Base64.getEncoder().encodeToString(("anyone:" + TOKEN).getBytes(UTF_8));
        for (String authorization : List.of("Bearer " + TOKEN, "bearer " + TOKEN, basic)) {
            assertThat(guarded.get("status", "Authorization", authorization).status())
                    .isEqualTo(200);
            guarded.get("proxy/health", "Authorization", authorization).problem(401);
        }
        assertThat(guarded.get("status", "X-Pool-Token", TOKEN).status()).isEqualTo(200);
        assertThat(guarded.get("proxy/health", "X-Pool-Token", TOKEN).status()).isEqualTo(200);
        for (String wrong : List.of("", TOKEN + "x", TOKEN.substring(1))) {
            guarded.get("status", "X-Pool-Token", wrong, "Authorization", "Bearer " + wrong)
                    .problem(401);
        }
    }

    @Test
    void theTokenNeverReachesTheBoard() {
        guarded.get("proxy/instructions?from=test", "X-Pool-Token", TOKEN, "Authorization", "Bearer " + TOKEN);

        assertThat(site.board().traffic().arrivals().toString())
                .contains("from=test")
                .doesNotContain(TOKEN);
    }

    @Test
    void allowAnonymousOpensWhatItNames() {
        assertThat(proxyOpen.get("proxy/health").status()).isEqualTo(200);
        proxyOpen.get("items").problem(401);
        proxyOpen.get("proxy/../items").problem(400);
        proxyOpen.mcp("", "{}").problem(401);
        assertThat(allOpen.get("proxy/health").status()).isEqualTo(200);
        assertThat(allOpen.get("items").status()).isEqualTo(200);
    }

    @Test
    void aWorkerThatIsNotReadySaysSoToHeadToo() {
        Door refused = site.startWorker("--board=" + site.board().url() + "/another");

        assertThat(refused.get("/readyz").status()).isEqualTo(503);
        assertThat(refused.send("HEAD", "/readyz", HttpRequest.BodyPublishers.noBody())
                        .join()
                        .status())
                .isEqualTo(503);
        assertThat(plain.send("HEAD", "/readyz", HttpRequest.BodyPublishers.noBody())
                        .join()
                        .status())
                .isEqualTo(200);
    }

    @Test
    void headIsRefusedWhereItWouldNotAskTheRoute() {
        for (String path : List.of("posts/0-0", "items", "/metrics")) {
            assertThat(plain.send("HEAD", path, HttpRequest.BodyPublishers.noBody())
                            .join()
                            .status())
                    .as(path)
                    .isEqualTo(405);
        }
    }

    /** Only reads the flags: nothing listens. */
    @Test
    void listeningBeyondLoopbackNeedsATokenOrAnExplicitChoice() {
        Map<String, String> wide = Map.of(
                "BOARDPOOL_BOARD",
                site.board().url().toString(),
                "BOARDPOOL_LISTEN",
                "0.0.0.0:8080",
                "HOSTNAME",
                "here");

        assertThatThrownBy(() -> RunFlags.parse(wide, List.of()))
                .hasMessageContainingAll("--listen", "--api-token", "--allow-anonymous all");
        assertThatThrownBy(() -> RunFlags.parse(wide, List.of("--allow-anonymous=proxy")))
                .hasMessageContaining("--api-token");
        assertThatThrownBy(() -> RunFlags.parse(wide, List.of("--api-token="))).hasMessageContaining("token must be");
        assertThat(RunFlags.parse(wide, List.of("--allow-anonymous=all")).http().isLoopback())
                .isFalse();
        assertThat(RunFlags.parse(wide, List.of("--api-token=" + TOKEN)).toString())
                .doesNotContain(TOKEN);
    }
}
