package io.boardpool.worker.it;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.worker.board.BoardHttpClient;
import io.boardpool.worker.cli.RunFlags;
import io.boardpool.worker.run.ProcessResources;
import io.boardpool.worker.run.Worker;
import io.boardpool.worker.run.WorkerSettings;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import tools.jackson.databind.JsonNode;

/** A whole worker inside the test's JVM, for promises that are not about a crashing process. */
final class InJvmWorker implements AutoCloseable {
    static final String API = "/v1/boards/main";

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final WorkerSettings settings;
    private final BoardRedis redis;
    private final Worker worker;
    private final CompletableFuture<String> refusal = new CompletableFuture<>();
    private final AtomicBoolean closed = new AtomicBoolean();

    InJvmWorker(List<String> commandLine) {
        settings = RunFlags.parse(Map.of(), commandLine);
        redis = RunFlags.redis(commandLine);
        worker = new Worker(
                ProcessResources.over(redis.connections(), new BoardHttpClient(settings.proxies(), settings.trust())),
                redis.name(),
                settings,
                () -> {});
        try {
            worker.start();
        } catch (BindException e) {
            throw new UncheckedIOException(e);
        }
        Thread main = new Thread(() -> refusal.complete(worker.refusal().join()), "run");
        main.setDaemon(true);
        main.start();
    }

    /** Whether {@code boardpool run} would have ended by now. */
    boolean hasExited() {
        return refusal.isDone();
    }

    /** The line that {@code boardpool run} would end with. */
    String awaitRefusal() {
        Pool.await("the worker to be refused").until(refusal::isDone);
        return refusal.join();
    }

    HttpResponse<String> get(String path) {
        return send(request(path));
    }

    HttpResponse<String> post(String path, String json) {
        return send(request(path)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json)));
    }

    /** Safe to repeat, since the title is also the key. */
    HttpResponse<String> openThread(String title) {
        return post(API + "/posts", """
                {"path": "/thread", "key": "%1$s", "body": {"agent_id": "ann", "title": "%1$s", "body": "Some words about it."}}
                """.formatted(title));
    }

    static JsonNode json(HttpResponse<String> response) {
        return Json.MAPPER.readTree(response.body());
    }

    private HttpRequest.Builder request(String path) {
        int port = settings.http().address().getPort();
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(Duration.ofSeconds(60));
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) {
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    /** As SIGTERM does. */
    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            worker.close();
            redis.close();
        }
    }
}
