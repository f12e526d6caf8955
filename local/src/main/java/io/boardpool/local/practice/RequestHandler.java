package io.boardpool.local.practice;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.zip.GZIPOutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts each request, applies the limiter and the interceptor, and writes the answer. */
final class RequestHandler implements HttpHandler {
    private static final Logger LOG = LoggerFactory.getLogger(RequestHandler.class);
    private static final int LARGEST_REQUEST_BYTES = 1 << 20;
    private static final int GZIP_ABOVE_BYTES = 1024;

    private final Supplier<Rules> rules;
    private final Traffic traffic;
    private final Router router;
    private final Limiter limiter = new Limiter();
    private volatile Interceptor interceptor = (arrival, board) -> board.get();

    RequestHandler(Supplier<Rules> rules, Traffic traffic, Router router) {
        this.rules = rules;
        this.traffic = traffic;
        this.router = router;
    }

    void intercept(Interceptor replacement) {
        interceptor = replacement;
    }

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        Answer answer;
        try {
            answer = answer(exchange);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            answer = Answer.hangUp();
        } catch (RuntimeException | AssertionError e) {
            LOG.warn("The practice board, or its interceptor, failed on {}", exchange.getRequestURI(), e);
            answer = Answer.error(500, "Internal Server Error");
        }
        if (answer.hangsUp()) {
            // On an exception, the JDK's server closes the connection without a response.
            throw new IOException("hanging up");
        }
        send(answer, exchange);
        exchange.close();
    }

    private Answer answer(HttpExchange exchange) throws IOException, InterruptedException {
        URI uri = exchange.getRequestURI();
        String method = exchange.getRequestMethod();
        if (method.equals("GET") && uri.getRawPath().equals("/practice/stats")) {
            return Answer.ok(traffic.stats());
        }
        String target = uri.getRawPath() + (uri.getRawQuery() == null ? "" : "?" + uri.getRawQuery());
        Map<String, String> headers = new HashMap<>();
        exchange.getRequestHeaders()
                .forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), String.join(", ", values)));
        byte[] body = exchange.getRequestBody().readNBytes(LARGEST_REQUEST_BYTES + 1);
        Arrival arrival = traffic.arrive(method, target, headers, new String(body, StandardCharsets.UTF_8));
        if (body.length > LARGEST_REQUEST_BYTES) {
            return Answer.error(413, "The request is over 1 MiB");
        }

        String address = exchange.getRemoteAddress().getAddress().getHostAddress();
        Rules onArrival = rules.get();
        String caller = router.resolve(arrival, onArrival, address).caller();
        if (caller != null && !limiter.tryAdmit(arrival, caller, onArrival)) {
            traffic.countRefusal();
            return Answer.error(429, "Too many " + method + " requests. The limits are in /instructions");
        }
        // Resolved anew, because the generation can change while an interceptor holds the request.
        return interceptor.answer(
                arrival, () -> router.resolve(arrival, rules.get(), address).perform());
    }

    private void send(Answer answer, HttpExchange exchange) throws IOException {
        Headers headers = exchange.getResponseHeaders();
        answer.headers().forEach((name, value) -> headers.put(name, new ArrayList<>(List.of(value.split("\n", -1)))));
        byte[] body = answer.body().getBytes(StandardCharsets.UTF_8);
        if (body.length == 0 || answer.status() == 204 || answer.status() == 304) {
            exchange.sendResponseHeaders(answer.status(), -1);
            return;
        }
        if (rules.get().isV03()
                && body.length > GZIP_ABOVE_BYTES
                && acceptsGzip(exchange)
                && !headers.containsKey("Content-Encoding")) {
            body = gzip(body);
            headers.set("Content-Encoding", "gzip");
            headers.add("Vary", "Accept-Encoding");
        }
        if (exchange.getRequestMethod().equals("HEAD")) {
            headers.set("Content-Length", Integer.toString(body.length));
            exchange.sendResponseHeaders(answer.status(), -1);
            return;
        }
        exchange.sendResponseHeaders(answer.status(), body.length);
        exchange.getResponseBody().write(body);
    }

    private static boolean acceptsGzip(HttpExchange exchange) {
        return exchange.getRequestHeaders().getOrDefault("Accept-Encoding", List.of()).stream()
                .anyMatch(value -> value.contains("gzip"));
    }

    private static byte[] gzip(byte[] plain) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
            out.write(plain);
        }
        return packed.toByteArray();
    }
}
