package io.boardpool.worker.proxy;

import static io.boardpool.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.fixture.RunningWorker;
import io.boardpool.worker.fixture.TestPool;
import io.boardpool.worker.proxy.LoopbackApi.Received;
import io.boardpool.worker.proxy.LoopbackApi.Reply;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Which limits a proxied request counts against. A request that finds no room is withdrawn after a short wait. */
class ProxyLimitsTest {
    private static final String FORUM = """
            auth: {Authorization: "Bearer {secret}"}
            limits:
              - {for: [read, write], max: 1000, per: 1m}
              - {for: [thread], max: 1, per: 1h, each: account}
              - {for: [reply], max: 1, per: 10m, each: account}
            """;

    @AutoClose
    private final LoopbackApi api = new LoopbackApi();

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3)
            .with("--board=" + api.url(), "--get-limit=0", "--post-limit=0", "--max-wait=100ms");

    @Test
    void aMethodWithoutALimitIsRefusedWithTheFlagToAdd() throws IOException {
        RunningWorker worker = start("limits: [{for: [read], max: 5, per: 1m}]");

        assertThat(worker.post("proxy/write", "{}").problem(403)).contains("--limit write=");
        assertThat(api.received("/write")).isEmpty();
    }

    @Test
    void eachCredentialHasOneBudgetHoweverItIsSpelled() throws IOException {
        RunningWorker worker = start("limits: [{for: [write], max: 1, per: 1h, each: account}]");
        String basic = "Basic " + Base64.getEncoder().encodeToString("x:key-one".getBytes(UTF_8));

        assertThat(statuses(
                        worker,
                        List.of("Authorization", "Bearer key-one"),
                        List.of("Authorization", "token  key-one"),
                        List.of("Authorization", basic),
                        List.of("X-Api-Key", "key-one", "X-Request-Id", "1"),
                        List.of("Authorization", "Bearer key-one", "X-Api-Key", "made-up"),
                        List.of("Private-Token", "key-two")))
                .containsExactly(200, 429, 429, 429, 429, 200);
        assertThat(statuses(
                        worker,
                        List.of("X-Unknown", "1"),
                        List.of("X-Unknown", "2"),
                        List.of("Authorization", "Signed key=a, nonce=3"),
                        List.of("X-Api-Key", "a", "X-Auth-Token", "4")))
                .containsExactly(200, 429, 429, 429);
        assertThat(pool.redis().keys("*{" + pool.name + "}*")).noneMatch(key -> key.contains("key-one"));
    }

    @Test
    void theProxyAndTheOutboxShareAnAccountsCooldown() throws IOException {
        RunningWorker worker = start(FORUM + """
                writes:
                  thread: {post: /topics, body: {title: "{title}"}}
                  reply: {put: "/topics/{parent}/notes?quiet=1", body: {text: "{text}"}}
                """);
        String id = pool.redis()
                .xadd(pool.key(Key.INBOX), Map.of("write", "thread", "agent", "ann", "args", "{\"title\": \"One\"}"));
        eventually().until(() -> pool.postField(id, "state").equals("sent"));

        for (String path : List.of("/topics", "/topics/", "/Topics.json?a=1", "/%74opics")) {
            HttpAnswer answer = worker.post("proxy" + path, "{}", "Authorization", "token secret-of-ann");
            assertThat(answer.problem(429)).contains("withdrawn");
            assertThat(Integer.parseInt(answer.header("Retry-After"))).isBetween(3500, 3700);
        }
        assertThat(send(worker, "POST", "/topics", "{}", "bob").join().status()).isEqualTo(200);
        assertThat(send(worker, "POST", "/other", "{}", "ann").join().status()).isEqualTo(200);
        assertThat(send(worker, "PUT", "/topics/a%2Fb/notes", "{}", "ann")
                        .join()
                        .status())
                .isEqualTo(200);
        HttpAnswer overridden = worker.post(
                "proxy/topics/2/notes", "{}", "Authorization", "Bearer secret-of-ann", "X-HTTP-Method-Override", "put");
        assertThat(overridden.status()).isEqualTo(429);
        assertThat(Integer.parseInt(overridden.header("Retry-After"))).isBetween(500, 700);
    }

    @Test
    void writesOnOneRouteAreToldApartByTheirFieldsOrAllCounted() throws IOException {
        RunningWorker worker = start(FORUM + """
                writes:
                  thread: {post: /posts.json, body: {title: "{title}", raw: "{text}", category: "{category?}"}}
                  reply: {post: /posts.json, body: {topic: "{parent}", raw: "{text}"}}
                """);
        String thread = "{\"title\": \"T\", \"raw\": \"a\"}";
        String reply = "{\"topic\": 1, \"raw\": \"a\"}";
        List<Integer> statuses = new ArrayList<>();

        for (String body : List.of(reply, thread, reply, thread)) {
            statuses.add(send(worker, "POST", "/posts.json", body, "ann").join().status());
        }
        for (String body : List.of("title=T&raw=a", reply, thread)) {
            statuses.add(send(worker, "POST", "/posts", body, "bob").join().status());
        }

        assertThat(statuses).containsExactly(200, 200, 429, 429, 200, 429, 429);
    }

    @Test
    void manyWritesOfOneCallerAtOnceAllArriveOnce() throws IOException {
        RunningWorker worker = start("limits: [{for: [write], max: 100, per: 1m}]", "--max-wait=9m");
        pool.redis().set(pool.key(Key.PAUSED), "until all wait");
        List<String> bodies = IntStream.range(0, 20).mapToObj(String::valueOf).toList();
        var waiting = bodies.stream()
                .map(body -> send(worker, "PUT", "/many", body, "ann"))
                .toList();
        eventually().until(() -> tickets() == bodies.size());

        pool.redis().del(pool.key(Key.PAUSED));

        assertThat(waiting)
                .allSatisfy(write -> assertThat(write.join().status()).isEqualTo(200));
        assertThat(api.received("/many")).extracting(Received::text).containsExactlyInAnyOrderElementsOf(bodies);
    }

    @Test
    void aCallerInItsCooldownHoldsUpNobodyElse() throws IOException {
        RunningWorker worker = start(
                "limits: [{for: [write], max: 1, per: 1h, each: account}, {for: [write], max: 2, per: 1h}]",
                "--max-wait=9m");
        send(worker, "POST", "/first", "", "ann").join();
        var waiting = List.of(send(worker, "POST", "/held", "", "ann"), send(worker, "POST", "/held", "", "ann"));
        eventually().until(() -> tickets() == 2);

        assertThat(send(worker, "POST", "/free", "", "bob").join().status()).isEqualTo(200);
        assertThat(waiting).noneMatch(CompletableFuture::isDone);
    }

    @Test
    void aRefusalIsUnderstoodThoughItsCallerAskedForItCompressed() throws IOException {
        byte[] refusal = AnyApiTest.gzip("{\"error\": \"too hasty\"}");
        api.answer(request -> new Reply(400, refusal, "Content-Encoding", "gzip"));
        RunningWorker worker = start("""
                limits: [{for: [read], max: 100, per: 1m}]
                answers: [{contains: too hasty, then: wait, at_least: 1h}]
                """, "--backoff-base=10ms");

        assertThat(worker.get("proxy/hasty", "Accept-Encoding", "gzip", "X-Api-Key", "a")
                        .status())
                .isEqualTo(400);
        assertThat(worker.get("proxy/hasty", "X-Api-Key", "a").status()).isEqualTo(429);
        assertThat(api.received("/hasty")).hasSize(1);
    }

    @Test
    void oneCallersLackOfRightsHoldsNobody() throws IOException {
        api.answer(request -> Reply.of(403, "{\"message\": \"Not yours.\"}", "Content-Type", "application/json"));
        RunningWorker worker = start("limits: [{for: [read], max: 100, per: 1m}]");

        assertThat(worker.get("proxy/a", "Authorization", "Bearer one").status())
                .isEqualTo(403);
        assertThat(worker.get("proxy/b", "Authorization", "Bearer two").status())
                .isEqualTo(403);
    }

    @Test
    void robotsTxtBindsOnlyAnonymousReadsOfABoardThatThePoolCrawls() throws IOException {
        api.answer(request ->
                Reply.of(200, request.target().equals("/robots.txt") ? "User-agent: *\nDisallow: /closed\n" : "[]"));
        RunningWorker worker = start("""
                limits: [{for: [read], max: 100, per: 1m}]
                auth: {X-Key: "{secret}"}
                collections: {threads: {get: /topics, id: /id}}
                """, "--account=ann", "--max-wait=30s");
        eventually().until(() -> !api.received("/topics").isEmpty());

        assertThat(worker.get("proxy/closed").problem(403)).contains("robots.txt");
        assertThat(worker.get("proxy/closed", "X-Key", "mine").status()).isEqualTo(200);
        assertThat(worker.get("proxy/open").status()).isEqualTo(200);
        assertThat(api.received("/open").get(0).headers()).doesNotContainKey("X-key");
    }

    private RunningWorker start(String profile, String... flags) throws IOException {
        Path file = Files.writeString(pool.directory().resolve("own.yaml"), "profile: 1\n" + profile);
        Path secrets = Files.writeString(pool.directory().resolve("secrets.json"), "{\"ann\": \"secret-of-ann\"}");
        RunningWorker worker =
                pool.with("--profile=" + file, "--secrets-file=" + secrets).startAs("w0", flags);
        eventually().until(() -> worker.isReady() && pool.hash(Key.LIMITS).containsKey("checked_ms"));
        return worker;
    }

    private long tickets() {
        return pool.redis().keys(pool.key(Key.WAITERS) + "tickets:*").stream()
                .mapToLong(pool.redis()::zcard)
                .sum();
    }

    private static List<Integer> statuses(RunningWorker worker, List<?>... headers) {
        return Stream.of(headers)
                .map(pairs -> worker.post("proxy/any", "", pairs.toArray(String[]::new))
                        .status())
                .toList();
    }

    private static CompletableFuture<HttpAnswer> send(
            RunningWorker worker, String method, String path, String body, String user) {
        return worker.send(
                method, "proxy" + path, BodyPublishers.ofString(body), "Authorization", "Bearer secret-of-" + user);
    }
}
