package io.boardpool.local.practice;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;

/** A plain HTTP client of one practice board. */
record BoardClient(PracticeBoard board) implements AutoCloseable {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    static BoardClient of(Generation generation) {
        return of(new Rules(generation, 1000, 1000, Duration.ofSeconds(60)));
    }

    static BoardClient of(Rules rules) {
        return new BoardClient(PracticeBoard.start(rules));
    }

    Forum forum() {
        return board.forum();
    }

    HttpResponse<String> get(String target, String... headers) {
        return getLater(target, headers).join();
    }

    CompletableFuture<HttpResponse<String>> getLater(String target, String... headers) {
        return HTTP.sendAsync(request(target, headers).build(), BodyHandlers.ofString());
    }

    HttpResponse<byte[]> getBytes(String target, String... headers) {
        return HTTP.sendAsync(request(target, headers).build(), BodyHandlers.ofByteArray())
                .join();
    }

    HttpResponse<String> head(String target) {
        return HTTP.sendAsync(
                        request(target).method("HEAD", BodyPublishers.noBody()).build(), BodyHandlers.ofString())
                .join();
    }

    JsonNode read(String target, String... headers) {
        return json(get(target, headers));
    }

    /** Posts JSON that is written with single quotes. */
    HttpResponse<String> post(String target, String json, String... headers) {
        HttpRequest.Builder request = request(target, headers).POST(BodyPublishers.ofString(json.replace('\'', '"')));
        return HTTP.sendAsync(request.build(), BodyHandlers.ofString()).join();
    }

    static JsonNode json(HttpResponse<String> response) {
        assertThat(response.statusCode()).as(response.body()).isBetween(200, 201);
        return BoardJson.parse(response.body());
    }

    private HttpRequest.Builder request(String target, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(board.url() + target))
                .timeout(Duration.ofSeconds(15))
                .header("Content-Type", "application/json");
        for (int i = 0; i < headers.length; i += 2) {
            request.setHeader(headers[i], headers[i + 1]);
        }
        return request;
    }

    @Override
    public void close() {
        board.close();
    }
}
