package io.boardpool.worker.api;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.worker.proxy.Proxy;
import io.boardpool.worker.proxy.ProxyAnswer;
import io.boardpool.worker.proxy.ProxyRequest;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries requests between HTTP and the {@link Proxy}. */
record ProxyRoutes(Proxy proxy, AccessControl access) {
    private static final Logger LOG = LoggerFactory.getLogger(ProxyRoutes.class);

    List<HttpRoute> routes() {
        return List.of(
                HttpRoute.get(HttpRoute.BOARD + "/proxy", this::get),
                HttpRoute.get(HttpRoute.BOARD + "/proxy/<path>", this::get),
                new HttpRoute(HandlerType.HEAD, HttpRoute.BOARD + "/proxy", this::get),
                new HttpRoute(HandlerType.HEAD, HttpRoute.BOARD + "/proxy/<path>", this::get),
                HttpRoute.post(HttpRoute.BOARD + "/proxy/<path>", this::post));
    }

    private void get(Context context) {
        proxy.get(request(context), answer -> send(context, answer));
    }

    private void post(Context context) {
        String body = Requests.body(context);
        proxy.post(request(context), body, answer -> send(context, answer));
    }

    private ProxyRequest request(Context context) {
        Map<String, String> headers = new HashMap<>();
        for (String sent : Collections.list(context.req().getHeaderNames())) {
            String name = sent.toLowerCase(Locale.ROOT);
            List<String> values = Collections.list(context.req().getHeaders(name));
            if (proxy.takesHeader(name) && values.stream().noneMatch(this::mayHoldToken)) {
                headers.put(name, String.join(", ", values));
            }
        }
        String path = context.path().replaceFirst("^/v1/boards/[^/]+/proxy/?", "/");
        return new ProxyRequest(
                Requests.caller(context),
                context.method().equals(HandlerType.HEAD),
                base(context),
                path,
                requireNonNullElse(context.queryString(), ""),
                headers);
    }

    /** The worker speaks plain HTTP, so only an ingress can tell that the caller used TLS. */
    private static String base(Context context) {
        String base = context.url().replaceFirst("(/v1/boards/[^/]+/proxy).*", "$1");
        return "https".equals(context.header("X-Forwarded-Proto")) ? base.replaceFirst("^http:", "https:") : base;
    }

    /** A token in a base URL becomes the user or the password of Basic credentials, so those are never passed on. */
    private boolean mayHoldToken(String header) {
        return header.matches("(?i)basic\\s.*")
                || Stream.of(header.split("\\s+")).anyMatch(access::holdsToken);
    }

    private static void send(Context context, ProxyAnswer answer) {
        context.status(answer.status());
        answer.headers().forEach((name, values) -> {
            context.header(name, values.get(0));
            values.stream().skip(1).forEach(value -> context.res().addHeader(name, value));
        });
        try {
            if (context.method().equals(HandlerType.HEAD)) {
                // Sent now, or the server would declare a length of 0 where the length is not known.
                context.res().flushBuffer();
                return;
            }
            // Buffered, because the server decides by the size of the first write whether to compress.
            OutputStream out = new BufferedOutputStream(context.outputStream());
            answer.body().writeTo(out);
            out.flush();
        } catch (IOException e) {
            LOG.debug("A caller hung up before the end of its answer.", e);
        }
    }
}
