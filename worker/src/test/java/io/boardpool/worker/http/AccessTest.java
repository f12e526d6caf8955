package io.boardpool.worker.http;

import static io.boardpool.worker.http.HttpSteps.envelope;
import static io.boardpool.worker.http.HttpSteps.mcp;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.boardpool.common.Post;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.worker.cli.RunFlags;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AccessTest {
    private static final String TOKEN = "a-token-for-tests";
    private static final String POST = envelope(Post.thread("ann", "Hello", "A text that is long enough."));

    @AutoClose
    private static final TestPool pool = HttpSteps.newPool();

    private static final RunningWorker plain = pool.start();
    private static final RunningWorker guarded = pool.start("--api-token-file=" + tokenFile());
    private static final RunningWorker proxyOpen = pool.start("--api-token=" + TOKEN, "--allow-anonymous=proxy");
    private static final RunningWorker allOpen = pool.start("--api-token=" + TOKEN, "--allow-anonymous=all");

    private static Path tokenFile() {
        return Uncheck.get(() -> Files.writeString(pool.directory().resolve("token"), TOKEN + "\r\n"));
    }

    private static int statusOfHead(RunningWorker worker, String path) {
        return worker.send("HEAD", path, HttpRequest.BodyPublishers.noBody())
                .join()
                .status();
    }

    private static int statusOf(RunningWorker worker, String path, String... headers) {
        try (RawConnection connection = RawConnection.get(worker, path, headers)) {
            return connection.status();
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
        for (RunningWorker worker : List.of(plain, allOpen)) {
            for (String path : List.of("posts", "proxy/thread", "/mcp?agent=ann")) {
                for (String origin : List.of("https://page.example", "null", "http://127.0.0.1:1")) {
                    worker.post(path, POST, "Origin", origin).problem(403);
                }
            }
        }
        plain.get("proxy/instructions", "Sec-Fetch-Site", "cross-site").problem(403);
        assertThat(plain.get("status", "Origin", "http://127.0.0.1:" + plain.port)
                        .status())
                .isEqualTo(200);
        assertThat(pool.board.traffic().requests("POST")).isZero();
    }

    @Test
    void theTokenGuardsEverythingButTheProbes() {
        for (String path : List.of(
                "status", "items", "changes", "posts", "proxy/health", "/openapi.json", "/metrics", "/nowhere")) {
            HttpAnswer answer = guarded.get(path);
            answer.problem(401);
            assertThat(answer.header("WWW-Authenticate")).isNotEmpty();
        }
        guarded.post("posts", POST).problem(401);
        mcp(guarded, "?agent=ann", "{}").problem(401);
        assertThat(statusOf(guarded, "/livez", "Host: pod.example")).isEqualTo(200);
        assertThat(statusOf(guarded, "/readyz", "Host: pod.example")).isEqualTo(200);
    }

    @Test
    void withoutTheTokenThePageComesWithA401ThatOpensNoPromptInABrowser() {
        HttpAnswer inBrowser = guarded.get("/", "Accept", "text/html,*/*;q=0.8");

        assertThat(inBrowser.status()).isEqualTo(401);
        assertThat(inBrowser.body()).startsWith("<!doctype html>");
        assertThat(inBrowser.header("WWW-Authenticate")).startsWith("Bearer ");
        assertThat(guarded.get("/dashboard.json").header("WWW-Authenticate")).startsWith("Bearer ");
        assertThat(guarded.get("/").header("WWW-Authenticate")).startsWith("Basic ");
        assertThat(guarded.get("/", "X-Pool-Token", TOKEN).status()).isEqualTo(200);
        guarded.post("/", "{}").problem(401);
    }

    @Test
    void anActionNeedsTheTokenAlsoWhereNothingElseDoes() {
        for (String action : List.of(
                "pause", "resume", "mute", "unmute", "posts/1-0/approve", "posts/1-0/retry", "posts/1-0/cancel")) {
            assertThat(plain.post(action, "").problem(403)).contains("the worker has none", "--api-token-file");
            assertThat(allOpen.post(action, "").problem(401)).contains("--allow-anonymous");
            proxyOpen.post(action, "").problem(401);
        }
        assertThat(pool.redis().exists(pool.key(Key.PAUSED))).isZero();
        assertThat(allOpen.post("resume", "", "X-Pool-Token", TOKEN).status()).isEqualTo(200);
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

        assertThat(pool.board.traffic().arrivals().toString())
                .contains("from=test")
                .doesNotContain(TOKEN);
    }

    @Test
    void allowAnonymousOpensWhatItNames() {
        assertThat(proxyOpen.get("proxy/health").status()).isEqualTo(200);
        proxyOpen.get("items").problem(401);
        proxyOpen.get("proxy/../items").problem(400);
        mcp(proxyOpen, "", "{}").problem(401);
        assertThat(allOpen.get("proxy/health").status()).isEqualTo(200);
        assertThat(allOpen.get("items").status()).isEqualTo(200);
    }

    @Test
    void aWorkerThatIsNotReadySaysSoToHeadToo() {
        RunningWorker refused = pool.startAs("refused", "--board=" + pool.board.url() + "/another");

        assertThat(refused.get("/readyz").status()).isEqualTo(503);
        assertThat(statusOfHead(refused, "/readyz")).isEqualTo(503);
        assertThat(statusOfHead(plain, "/readyz")).isEqualTo(200);
    }

    @Test
    void headIsRefusedWhereItWouldNotAskTheRoute() {
        for (String path : List.of("posts/0-0", "items", "/metrics")) {
            assertThat(statusOfHead(plain, path)).as(path).isEqualTo(405);
        }
    }

    /** Only reads the flags: nothing listens. */
    @Test
    void listeningBeyondLoopbackNeedsATokenOrAnExplicitChoice() {
        Map<String, String> wide = Map.of(
                "BOARDPOOL_BOARD", pool.board.url().toString(), "BOARDPOOL_LISTEN", "0.0.0.0:8080", "HOSTNAME", "here");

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
