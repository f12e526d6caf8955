package io.boardpool.worker.proxy;

import static io.boardpool.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import io.boardpool.worker.http.RawConnection;
import io.boardpool.worker.proxy.LoopbackApi.Received;
import io.boardpool.worker.proxy.LoopbackApi.Reply;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The proxy of the profile {@code plain}, before an API whose base URL has a path. */
class AnyApiTest {
    private static final String TOKEN = "token-of-the-pool";
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @AutoClose
    private static final LoopbackApi api = new LoopbackApi();

    @AutoClose
    private static final TestPool pool = TestPool.of(Generation.V0_3)
            .with("--profile=plain", "--board=" + api.url() + "/api", "--backoff-base=10ms")
            .with("--api-token=" + TOKEN, "--allow-anonymous=proxy");

    private static final RunningWorker worker = pool.startAs("w0");
    private static final ProxyClient proxy = new ProxyClient(worker);

    @BeforeEach
    void reset() {
        eventually().until(() -> worker.isReady() && pool.hash(Key.LIMITS).containsKey("checked_ms"));
        api.answer(request -> Reply.of(200, "Fine"));
        pool.clearHolds();
    }

    @ParameterizedTest
    @ValueSource(strings = {"POST", "PUT", "PATCH", "DELETE", "OPTIONS", "PROPFIND", "QUERY"})
    void aWriteOfAnyMethodCarriesAnyBytesBothWays(String method) throws IOException, InterruptedException {
        byte[] bytes = new byte[600_000];
        new Random(1).nextBytes(bytes);
        String type = "multipart/form-data; boundary=AaB03x";
        api.answer(request -> new Reply(207, request.body(), "Content-Type", "image/png"));

        HttpResponse<byte[]> answer = send(method, "/bytes/" + method + "/?a=%2B+b", bytes, "Content-Type", type);

        assertThat(answer.statusCode()).isEqualTo(207);
        assertThat(answer.body()).isEqualTo(bytes);
        assertThat(answer.headers().allValues("Content-Type")).containsExactly("image/png");
        Received request = only("/api/bytes/" + method + "/?a=%2B+b");
        assertThat(request.method()).isEqualTo(method);
        assertThat(request.header("Content-Type")).isEqualTo(type);
        assertThat(pool.entries(Key.RESULTS)).isEmpty();
    }

    @Test
    void aWriteNeedsNoBodyAndNoPath() {
        api.answer(request -> Reply.of(204, ""));

        HttpAnswer answer =
                worker.send("DELETE", "proxy?root", BodyPublishers.noBody()).join();
        proxy.get("/?root");

        assertThat(answer.status()).as(answer.body()).isEqualTo(204);
        assertThat(answer.headers().map()).doesNotContainKey("content-type");
        assertThat(api.received("?root")).extracting(Received::target).containsExactly("/api?root", "/api/?root");
        assertThat(api.received("?root").get(0).headers()).doesNotContainKey("Content-type");
    }

    @Test
    void aWriteWhoseAnswerIsLostIsNotSentAgain() {
        api.answer(request -> Reply.of(0, ""));

        HttpAnswer answer =
                worker.send("DELETE", "proxy/lost", BodyPublishers.noBody()).join();

        assertThat(answer.status()).isEqualTo(504);
        assertThat(answer.body()).contains("may have carried out");
        assertThat(api.received("/lost")).hasSize(1);
    }

    @Test
    void whatCannotBeSentAsItCameIsRefused() {
        HttpAnswer withBody = worker.send("GET", "proxy/refused", BodyPublishers.ofString("{}"))
                .join();

        assertThat(withBody.problem(400)).contains("with a body");
        assertThat(proxy.get("/refused", "X-HTTP-Method-Override", "DELETE").problem(400))
                .contains("as a POST");
        assertThat(api.received("/refused")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"DELETE", "PROPFIND"})
    void noMethodGetsPastTheCheckOfAccess(String method) {
        worker.send(method, "proxy/guarded", BodyPublishers.noBody(), "Origin", "http://page.invalid")
                .join()
                .problem(403);
        worker.send(method, "proxy/%2e%2e/guarded", BodyPublishers.noBody())
                .join()
                .problem(400);

        assertThat(api.received("guarded")).isEmpty();
    }

    @Test
    void aMethodOverrideIsLeftToTheBoard() {
        worker.post("proxy/override", "{}", "X-HTTP-Method-Override", "PATCH");

        assertThat(only("/override").method()).isEqualTo("POST");
        assertThat(only("/override").header("X-HTTP-Method-Override")).isEqualTo("PATCH");
    }

    @ParameterizedTest
    @CsvSource({
        "Authorization, Bearer abc",
        "Authorization, Bearer ABC",
        "Authorization, token abc",
        "Authorization, Basic YW5uOmFiYw==",
        "X-Api-Key, abc",
        "Anything, abc",
        "If-None-Match, '\"abc\"'"
    })
    void aReadWithAHeaderOfItsCallerReachesTheBoardEachTimeAndStaysOutOfRedis(String name, String value) {
        String target = "/own/" + (name + value).hashCode();
        api.answer(request -> Reply.of(200, "Private " + request.header(name), "Cache-Control", "public, max-age=60"));
        List<String> before = pool.redis().keys(pool.key(Key.SHARED) + "*");

        assertThat(proxy.get(target, name, value).body()).isEqualTo("Private " + value);
        proxy.get(target, name, value);

        assertThat(pool.redis().keys(pool.key(Key.SHARED) + "*")).isSubsetOf(before);
        assertThat(proxy.get(target).body()).isEqualTo("Private ");
        assertThat(api.received(target)).hasSize(3);
    }

    @Test
    void equalAnonymousReadsAreSharedUntilAWrite() {
        pool.clock.advance(Duration.ofMillis(5));
        proxy.get("/shared");
        assertThat(proxy.get("/shared").body()).isEqualTo("Fine");
        assertThat(api.received("/shared")).hasSize(1);

        worker.post("proxy/elsewhere", "{}");
        proxy.get("/shared");

        assertThat(api.received("/shared")).hasSize(2);
    }

    @Test
    void theBoardGetsTheCallersHeadersAndNoneThatConcernThePool() {
        String basic = Base64.getEncoder().encodeToString((TOKEN + ":").getBytes(UTF_8));
        String head = String.join(
                "\r\n",
                "GET " + worker.target("proxy/headers") + " HTTP/1.1",
                "Host: localhost",
                "User-Agent: script/1",
                "Accept: */*",
                "X-Api-Version: 7",
                "X-Title: Привет",
                "Connection: X-Hop",
                "X-Hop: 1",
                "TE: trailers",
                "Cookie: session=1",
                "X-Forwarded-For: 192.0.2.1",
                "Proxy-Authorization: Basic YTpi",
                "X-Pool-Token: " + TOKEN,
                "X-Api-Key: key=" + TOKEN,
                "Authorization: Basic " + basic);
        try (RawConnection unused = new RawConnection(worker, head + "\r\n\r\n")) {
            eventually().until(() -> !api.received("/headers").isEmpty());
        }

        Received request = only("/headers");
        assertThat(request.headers().keySet())
                .containsExactlyInAnyOrder(
                        "Host", "Connection", "Accept-encoding", "User-agent", "Accept", "X-api-version", "X-title");
        assertThat(request.header("User-Agent")).isEqualTo("script/1");
        assertThat(request.header("X-Title").getBytes(ISO_8859_1)).isEqualTo("Привет".getBytes(UTF_8));
        assertThat(api.url()).endsWith(request.header("Host"));
    }

    @Test
    void theCallerGetsTheBoardsHeadersAndNoneThatConcernItsOrigin() {
        String name = new String("attachment; filename=Привет".getBytes(UTF_8), ISO_8859_1);
        String type = "application/json; charset=utf-8";
        api.answer(request -> Reply.of(
                404, "{}", "Content-Type", type, "Content-Disposition", name, "Set-Cookie", "a=b", "X-Left", "9"));

        HttpAnswer answer = proxy.get("/answer");

        assertThat(answer.status()).isEqualTo(404);
        assertThat(answer.header("Content-Type")).isEqualTo(type);
        assertThat(answer.header("Content-Disposition")).isEqualTo(name);
        assertThat(answer.header("X-Left")).isEqualTo("9");
        assertThat(answer.headers().allValues("Date")).hasSize(1);
        assertThat(answer.headers().map()).doesNotContainKey("set-cookie");
    }

    @Test
    void aConditionalReadGetsTheBoardsOwn304() {
        api.answer(request ->
                Reply.of(request.header("If-None-Match").equals("W/\"1\"") ? 304 : 200, "", "ETag", "W/\"1\""));

        HttpAnswer answer = proxy.get("/conditional", "If-None-Match", "W/\"1\"");

        assertThat(answer.status()).isEqualTo(304);
        assertThat(answer.header("ETag")).isEqualTo("W/\"1\"");
    }

    @ParameterizedTest
    @CsvSource({"'br, gzip', gzip", "br, br", "'gzip;q=0, br', 'gzip;q=0, br'"})
    void anEncodedBodyComesBackAsItIs(String offered, String asked) throws IOException, InterruptedException {
        byte[] encoded = gzip("Long. ".repeat(2000));
        String encoding = asked.equals("gzip") ? "gzip" : "br";
        api.answer(request -> new Reply(200, encoded, "Content-Encoding", encoding, "Content-Type", "text/plain"));
        String target = "/encoded/" + offered.hashCode();

        HttpResponse<byte[]> answer = send("GET", target, new byte[0], "Accept-Encoding", offered);

        assertThat(answer.body()).isEqualTo(encoded);
        assertThat(answer.headers().allValues("Content-Encoding")).containsExactly(encoding);
        assertThat(only(target).header("Accept-Encoding")).isEqualTo(asked);
    }

    @Test
    void aCallerThatNamesNoEncodingGetsNone() throws IOException {
        byte[] encoded = gzip("Plain");
        api.answer(request -> new Reply(200, encoded, "Content-Encoding", "gzip"));

        HttpAnswer answer = proxy.get("/decoded");

        assertThat(answer.body()).isEqualTo("Plain");
        assertThat(answer.headers().map()).doesNotContainKey("content-encoding");
    }

    @ParameterizedTest
    @CsvSource({
        "API/api/next?page=2#top, PROXY/next?page=2#top",
        "/api/next, PROXY/next",
        "/api, PROXY",
        "next, PROXY/moved/next",
        "'/api/users{?since}', 'PROXY/users{?since}'",
        "/apiary, API/apiary",
        "../../login, API/login",
        "API/login, API/login",
        "//127.0.0.1:1/api/next, http://127.0.0.1:1/api/next",
        "mailto:ann@example.invalid, mailto:ann@example.invalid"
    })
    void aRedirectIsPassedOnAndLinksBelowTheBoardPointAtTheProxy(String given, String expected) {
        String link = given.replace("API", api.url());
        String rewritten = expected.replace("PROXY", proxy.url()).replace("API", api.url());
        String links = "<%1$s>; rel=\"next\"; title=\"</api/a>\", <%1$s>; rel=last";
        api.answer(request -> Reply.of(307, "Moved", "Location", link, "Link", links.formatted(link)));
        int before = api.received("").size();

        for (HttpAnswer answer : List.of(proxy.get("/moved/here"), worker.post("proxy/moved/here", "{}"))) {
            assertThat(answer.status()).isEqualTo(307);
            assertThat(answer.body()).isEqualTo("Moved");
            assertThat(answer.header("Location")).isEqualTo(rewritten);
            assertThat(answer.header("Link")).isEqualTo(links.formatted(rewritten));
        }
        assertThat(api.received("")).hasSize(before + 2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/projects/group%2Fproject/issues",
                "/labels/100%25",
                "/compare/main...next",
                "/files/.gitignore",
                "/saved/a//b",
                "/wiki/%D0%AF;v=2",
                "/robots.txt"
            })
    void aPathArrivesAsItWasSentBelowTheBoardsUrl(String path) {
        assertThat(proxy.get(path).status()).isEqualTo(200);
        assertThat(only(path).target()).isEqualTo("/api" + path);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/../out",
                "/%2e%2E/out",
                "/a%2F..%2F..%2Fout",
                "/%252e%252e/out",
                "/..;/out",
                "/..%5Cout",
                "//out",
                "/out%0A"
            })
    void aPathThatMightLeaveTheBoardsUrlIsRefused(String path) {
        proxy.get(path).problem(400);
        assertThat(api.received("out")).isEmpty();
    }

    @Test
    void aRefusalComesBackAsItIsAndHoldsTheNextRequest() {
        api.answer(request -> Reply.of(429, "Slow down", "Retry-After", "3600"));

        HttpAnswer refusal = proxy.get("/limited");
        var next = proxy.getLater("/limited?again");
        eventually().until(() -> proxy.waiters() == 1);
        pool.clock.advance(Duration.ofSeconds(20));

        assertThat(refusal.body()).isEqualTo("Slow down");
        assertThat(refusal.header("Retry-After")).isEqualTo("3600");
        assertThat(next.join().problem(429)).contains("withdrawn");
        assertThat(Integer.parseInt(next.join().header("Retry-After"))).isGreaterThan(3000);
        assertThat(api.received("/limited")).hasSize(1);
        pool.clock.advance(Duration.ofHours(2));
    }

    private static Received only(String target) {
        assertThat(api.received(target)).hasSize(1);
        return api.received(target).get(0);
    }

    private static HttpResponse<byte[]> send(String method, String target, byte[] body, String... headers)
            throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(proxy.url() + target))
                .method(method, BodyPublishers.ofByteArray(body))
                .headers(headers)
                .build();
        return HTTP.send(request, HttpResponse.BodyHandlers.ofByteArray());
    }

    static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}
