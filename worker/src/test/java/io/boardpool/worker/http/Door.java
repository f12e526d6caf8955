package io.boardpool.worker.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.worker.fixture.HttpAnswer;
import io.boardpool.worker.run.Worker;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** One worker, as its callers see it. A path without a leading slash is below the board's route. */
record Door(Worker worker, BoardRedis redis, int port) implements AutoCloseable {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** Headers are names and values in turn. */
    HttpAnswer get(String path, String... headers) {
        return getLater(path, headers).join();
    }

    CompletableFuture<HttpAnswer> getLater(String path, String... headers) {
        return send("GET", path, HttpRequest.BodyPublishers.noBody(), headers);
    }

    HttpAnswer post(String path, String body, String... headers) {
        return send("POST", path, HttpRequest.BodyPublishers.ofString(body), headers)
                .join();
    }

    HttpAnswer mcp(String query, String body) {
        return post(
                "/mcp" + query,
                body,
                "Content-Type",
                "application/json",
                "Accept",
                "application/json, text/event-stream");
    }

    /** The position of now. */
    String cursor() {
        return get("changes").text("cursor");
    }

    CompletableFuture<HttpAnswer> send(String method, String path, HttpRequest.BodyPublisher body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + target(path)))
                .method(method, body)
                .timeout(Duration.ofSeconds(50));
        for (int i = 0; i < headers.length; i += 2) {
            request.header(headers[i], headers[i + 1]);
        }
        return CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .thenApply(response -> new HttpAnswer(response.statusCode(), response.headers(), response.body()));
    }

    /** Sends a GET on a socket of the caller's own. Headers are whole lines. HTTP/1.0 keeps the answer unchunked. */
    Line open(String path, String... headers) {
        return new Line(port, "GET " + target(path) + " HTTP/1.0\r\n" + String.join("\r\n", headers) + "\r\n\r\n");
    }

    /** Returns once the stream has begun. */
    Line subscribe(String path, String... headers) {
        Line line = open(
                path,
                Stream.concat(Stream.of("Host: localhost", "Accept: text/event-stream"), Stream.of(headers))
                        .toArray(String[]::new));
        assertThat(line.status()).isEqualTo(200);
        return line;
    }

    private static String target(String path) {
        return path.startsWith("/") ? path : "/v1/boards/main/" + path;
    }

    @Override
    public void close() {
        worker.close();
        redis.close();
    }
}
