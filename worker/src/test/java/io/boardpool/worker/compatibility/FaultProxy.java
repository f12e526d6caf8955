package io.boardpool.worker.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;

/**
 * Stands before a practice board, and fails each post whose body contains one of three texts. A release's practice
 * board runs as a process, which takes no interceptor.
 */
final class FaultProxy implements AutoCloseable {
    static final String HANG_UP = "The board hangs up.";
    static final String NEVER_ANSWER = "The board never answers.";
    static final String ASK_TO_WAIT = "The board asks for an hour.";

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final URI board;
    private final HttpServer server;

    FaultProxy(URI board) throws IOException {
        this.board = board;
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
        server.createContext("/", this::handle);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private void handle(HttpExchange exchange) throws IOException {
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        if (body.contains(NEVER_ANSWER)) {
            return;
        }
        try (exchange) {
            if (body.contains(ASK_TO_WAIT)) {
                exchange.getResponseHeaders().set("Retry-After", "3600");
                exchange.sendResponseHeaders(429, -1);
            } else if (!body.contains(HANG_UP)) {
                forward(exchange, body);
            }
        }
    }

    private void forward(HttpExchange exchange, String body) throws IOException {
        HttpRequest.Builder request = HttpRequest.newBuilder(board.resolve(exchange.getRequestURI()))
                .method(exchange.getRequestMethod(), BodyPublishers.ofString(body));
        for (String name : List.of("Authorization", "Content-Type", "If-None-Match")) {
            exchange.getRequestHeaders().getOrDefault(name, List.of()).forEach(value -> request.header(name, value));
        }
        HttpResponse<byte[]> response =
                client.sendAsync(request.build(), BodyHandlers.ofByteArray()).join();
        for (String name : List.of("Content-Type", "ETag")) {
            response.headers()
                    .firstValue(name)
                    .ifPresent(value -> exchange.getResponseHeaders().set(name, value));
        }
        exchange.sendResponseHeaders(response.statusCode(), response.body().length == 0 ? -1 : response.body().length);
        exchange.getResponseBody().write(response.body());
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
