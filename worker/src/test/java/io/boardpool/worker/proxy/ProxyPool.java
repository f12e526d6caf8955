package io.boardpool.worker.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.RedisAddress;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.PracticeBoard;
import io.boardpool.local.practice.Rules;
import io.boardpool.testkit.TestRedis;
import io.boardpool.worker.board.BoardHttpClient;
import io.boardpool.worker.cli.RunFlags;
import io.boardpool.worker.run.ProcessResources;
import io.boardpool.worker.run.Worker;
import io.boardpool.worker.run.WorkerSettings;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import tools.jackson.databind.JsonNode;

/** Whole workers in this JVM, before a practice board. They read it once, and then only after a post or if told to. */
final class ProxyPool implements AutoCloseable {
    static final int LIMIT = 100;
    static final Duration WINDOW = Duration.ofMinutes(10);

    private static final TestRedis REDIS = TestRedis.start();
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final PracticeBoard board;
    final RedisCommands<String, String> redis = REDIS.commands();

    private final String name = "pool-" + UUID.randomUUID();
    private final Path directory;
    private final List<Door> doors = new ArrayList<>();

    ProxyPool(Generation generation, Path directory) {
        this.board = PracticeBoard.start(new Rules(generation, 10 * LIMIT, 10 * LIMIT, WINDOW));
        this.directory = directory;
    }

    static ConditionFactory await() {
        return Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(30));
    }

    static JsonNode json(HttpResponse<String> response) {
        return Json.read(response.body());
    }

    static String header(HttpResponse<String> response, String name) {
        return response.headers().firstValue(name).orElse("");
    }

    /** Starts a worker, and returns once the pool has loaded the board. */
    Door worker(String... more) throws IOException {
        int port = TestRedis.freePort();
        List<String> flags = new ArrayList<>(List.of(
                "--board=" + board.url(),
                "--worker-id=worker-" + port,
                "--listen=127.0.0.1:" + port,
                "--state-dir=" + directory.resolve("worker-" + port),
                "--get-limit=" + LIMIT,
                "--post-limit=" + LIMIT,
                "--window=" + WINDOW.toSeconds() + "s",
                "--probe=off",
                "--read-gap=10ms",
                "--read-interval=1h-2h",
                "--backoff-base=10ms",
                "--max-wait=30s"));
        flags.addAll(List.of(more));
        BoardRedis link = BoardRedis.connect(RedisAddress.parse(REDIS.uri()), name);
        WorkerSettings settings = RunFlags.parse(Map.of(), flags);
        Door door = new Door(
                new Worker(
                        ProcessResources.over(
                                link.connections(), new BoardHttpClient(settings.proxies(), settings.trust())),
                        link.name(),
                        settings,
                        () -> {}),
                link,
                port);
        doors.add(door);
        door.worker.start();
        await().until(() -> door.worker.isReady() && note("complete_read_ms") > 0);
        return door;
    }

    String key(Key key) {
        return key.in(name);
    }

    long nowMs() {
        List<String> time = redis.time();
        return Long.parseLong(time.get(0)) * 1000 + Long.parseLong(time.get(1)) / 1000;
    }

    long note(String field) {
        String value = redis.hget(key(Key.POLL), field);
        return value == null ? 0 : Long.parseLong(value);
    }

    /** Has the leader read the board, and returns once that is published. */
    void read() {
        long askedMs = nowMs();
        await().until(() -> nowMs() > askedMs);
        redis.hset(key(Key.POLL), "force_read", "1");
        await().until(() -> note("complete_read_ms") > askedMs);
    }

    /** Marks permits as used, so that they come back after that long. */
    void spend(Key budget, int permits, Duration backIn) {
        long answeredMs = nowMs() + backIn.minus(WINDOW).toMillis();
        for (int i = 0; i < permits; i++) {
            redis.zadd(key(budget), (double) answeredMs, UUID.randomUUID().toString());
        }
    }

    /** Undoes what a test did to the board's behaviour and to the budget. */
    void reset() {
        board.intercept((arrival, answer) -> answer.get());
        redis.del(key(Key.PAUSED), key(Key.BACKOFF_GET), key(Key.BACKOFF_POST));
        await().until(() -> {
            redis.hdel(key(Key.POLL), "earliest_read_ms");
            return note("posted_ms") <= note("complete_read_ms");
        });
        redis.del(key(Key.BUDGET_GET), key(Key.BUDGET_POST));
    }

    /** The board sits on the requests that mention this, until the latch is counted down. */
    CountDownLatch holdAtTheBoard(String text) {
        CountDownLatch release = new CountDownLatch(1);
        board.intercept((arrival, answer) -> {
            if (mentions(arrival, text)) {
                release.await();
            }
            return answer.get();
        });
        return release;
    }

    /** The requests that reached the board with this in their target or body. */
    List<Arrival> arrivals(String text) {
        return board.traffic().arrivals().stream()
                .filter(arrival -> mentions(arrival, text))
                .toList();
    }

    private static boolean mentions(Arrival arrival, String text) {
        return arrival.target().contains(text) || arrival.body().contains(text);
    }

    /** Returns once so many callers wait for another's request. They show only by their threads. */
    static void awaitFollowers(int count) {
        await().until(() -> Thread.getAllStackTraces().values().stream()
                        .filter(ProxyPool::isFollowing)
                        .count()
                >= count);
    }

    private static boolean isFollowing(StackTraceElement[] stack) {
        List<String> methods =
                Stream.of(stack).map(StackTraceElement::getMethodName).toList();
        return methods.contains("share") && !methods.contains("trySend") && !methods.contains("join");
    }

    HttpResponse<String> getFromTheBoard(String target) {
        return send(HttpRequest.newBuilder(URI.create(board.url() + target))).join();
    }

    private static CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request, String... headers) {
        if (headers.length > 0) {
            request.headers(headers);
        }
        return HTTP.sendAsync(request.timeout(Duration.ofSeconds(60)).build(), HttpResponse.BodyHandlers.ofString());
    }

    @Override
    public void close() {
        doors.parallelStream().forEach(Door::close);
        board.close();
    }

    /** One worker's proxy, as an agent uses it. Headers are given as name, value, name, value. */
    final class Door implements AutoCloseable {
        private final Worker worker;
        private final BoardRedis link;
        private final int port;
        private final String base = "/v1/boards/" + name + "/proxy";
        private boolean closed;

        private Door(Worker worker, BoardRedis link, int port) {
            this.worker = worker;
            this.link = link;
            this.port = port;
        }

        HttpResponse<String> get(String target, String... headers) {
            return startGet(target, headers).join();
        }

        CompletableFuture<HttpResponse<String>> startGet(String target, String... headers) {
            return send(to(target), headers);
        }

        HttpResponse<String> head(String target, String... headers) {
            return send(to(target).method("HEAD", HttpRequest.BodyPublishers.noBody()), headers)
                    .join();
        }

        /** The address that an agent is given in place of the board's. */
        String url() {
            return "http://127.0.0.1:" + port + base;
        }

        HttpResponse<String> post(Post post, String... headers) {
            return startPost(post, headers).join();
        }

        CompletableFuture<HttpResponse<String>> startPost(Post post, String... headers) {
            return send(
                    to(post.path())
                            .header("Content-Type", "application/json")
                            .POST(HttpRequest.BodyPublishers.ofString(post.body())),
                    headers);
        }

        /** Sends a request on a connection that the test can hang up. */
        Socket call(String method, String target, String body) throws IOException {
            Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
            String head = method + " " + base + target + " HTTP/1.1\r\nHost: localhost\r\nContent-Length: "
                    + body.getBytes(UTF_8).length + "\r\n\r\n";
            socket.getOutputStream().write((head + body).getBytes(UTF_8));
            return socket;
        }

        private HttpRequest.Builder to(String target) {
            return HttpRequest.newBuilder(URI.create(url() + target));
        }

        @Override
        public void close() {
            if (!closed) {
                closed = true;
                worker.close();
                link.close();
            }
        }
    }
}
