package io.boardpool.worker.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** An API on loopback that takes any method and any bytes, and answers as a test says. */
public final class LoopbackApi implements AutoCloseable {
    @SuppressWarnings("ArrayRecordComponent") // Tests compare the bodies, not the records.
    public record Received(String method, String target, Headers headers, byte[] body) {
        public String header(String name) {
            return String.join(", ", headers.getOrDefault(name, List.of()));
        }

        public String text() {
            return new String(body, UTF_8);
        }
    }

    /** Headers are given as name, value, name, value. Status 0 closes the connection with no answer. */
    @SuppressWarnings("ArrayRecordComponent")
    public record Reply(int status, byte[] body, String... headers) {
        public static Reply of(int status, String body, String... headers) {
            return new Reply(status, body.getBytes(UTF_8), headers);
        }
    }

    private final HttpServer server;
    private final List<Received> received = new CopyOnWriteArrayList<>();
    private volatile Function<Received, Reply> responder = request -> Reply.of(200, "[]");

    public LoopbackApi() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 50);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/", this::serve);
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    public void answer(Function<Received, Reply> replacement) {
        responder = replacement;
    }

    /** What arrived with this text in its target, in order. */
    public List<Received> received(String text) {
        return received.stream().filter(one -> one.target().contains(text)).toList();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            Received request = new Received(
                    exchange.getRequestMethod(),
                    exchange.getRequestURI().toString(),
                    exchange.getRequestHeaders(),
                    exchange.getRequestBody().readAllBytes());
            received.add(request);
            Reply reply = responder.apply(request);
            if (reply.status() == 0) {
                return;
            }
            for (int i = 0; i < reply.headers().length; i += 2) {
                exchange.getResponseHeaders().add(reply.headers()[i], reply.headers()[i + 1]);
            }
            boolean empty = reply.body().length == 0 || request.method().equals("HEAD");
            exchange.sendResponseHeaders(reply.status(), empty ? -1 : reply.body().length);
            if (!empty) {
                exchange.getResponseBody().write(reply.body());
            }
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
