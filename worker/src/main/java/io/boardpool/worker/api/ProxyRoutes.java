package io.boardpool.worker.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.boardpool.worker.proxy.HeaderNames;
import io.boardpool.worker.proxy.Proxy;
import io.boardpool.worker.proxy.ProxyAnswer;
import io.boardpool.worker.proxy.ProxyRequest;
import io.boardpool.worker.service.ApiException;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import jakarta.servlet.http.HttpServletRequest;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries requests between HTTP and one board's {@link Proxy}. */
record ProxyRoutes(Proxy proxy, TokenSearch tokens) {
    private static final Logger LOG = LoggerFactory.getLogger(ProxyRoutes.class);

    static final List<String> PATHS = List.of(HttpRoute.BOARD + "/proxy", HttpRoute.BOARD + "/proxy/<path>");
    static final List<HandlerType> METHODS = List.of(
            HandlerType.GET,
            HandlerType.HEAD,
            HandlerType.POST,
            HandlerType.PUT,
            HandlerType.PATCH,
            HandlerType.DELETE,
            HandlerType.OPTIONS);

    static List<HttpRoute> routes(Handler handler) {
        return PATHS.stream()
                .flatMap(path -> METHODS.stream().map(method -> new HttpRoute(method, path, Audience.AGENTS, handler)))
                .toList();
    }

    void serve(Context context) {
        ProxyRequest request = request(context);
        tokens.refuseIfInTarget(request.target());
        proxy.profile().methods(request.path()).ifPresent(allowed -> refuseUnless(allowed, request, context));
        Consumer<ProxyAnswer> send = answer -> send(context, request, answer);
        if (request.isRead()) {
            if (isVerbatim() && Requests.rawBody(context).length > 0) {
                throw new ApiException(400, "The proxy cannot send a GET or a HEAD with a body. Use a POST.");
            }
            proxy.get(request, send);
        } else if (isVerbatim()) {
            proxy.write(request, Requests.rawBody(context), send);
        } else {
            proxy.post(request, Requests.body(context), send);
        }
    }

    private boolean isVerbatim() {
        return proxy.profile().isVerbatim();
    }

    private static void refuseUnless(List<String> allowed, ProxyRequest request, Context context) {
        if (!allowed.contains(request.verb())) {
            context.header("Allow", String.join(", ", allowed));
            throw new ApiException(405, Problems.NO_ROUTE);
        }
    }

    private ProxyRequest request(Context context) {
        String path = context.path().replaceFirst("^/v1/boards/[^/]+/proxy", "");
        return new ProxyRequest(
                Requests.caller(context),
                // Javalin's method obeys X-HTTP-Method-Override, which in a verbatim request is meant for the board.
                isVerbatim() ? context.req().getMethod() : context.method().name(),
                base(context),
                path.isEmpty() && !isVerbatim() ? "/" : path,
                requireNonNullElse(context.queryString(), ""),
                headers(context.req()));
    }

    private Map<String, String> headers(HttpServletRequest request) {
        Set<String> forOneHop = HeaderNames.namedBy(Collections.list(request.getHeaders("Connection")));
        Map<String, String> headers = new HashMap<>();
        for (String sent : Collections.list(request.getHeaderNames())) {
            String name = sent.toLowerCase(Locale.ROOT);
            List<String> values = Collections.list(request.getHeaders(name));
            if (!forOneHop.contains(name)
                    && values.stream()
                            .allMatch(value -> proxy.profile().takesHeader(name, value) && !tokens.isIn(value))) {
                headers.put(name, recode(String.join(", ", values), ISO_8859_1, UTF_8));
            }
        }
        return headers;
    }

    /** Jetty takes the bytes of a header for Latin-1, and the gateway's client for UTF-8. */
    private String recode(String value, Charset from, Charset to) {
        return isVerbatim() ? new String(value.getBytes(from), to) : value;
    }

    /** The worker speaks plain HTTP, so only an ingress can tell that the caller used TLS. */
    private static String base(Context context) {
        String base = context.url().replaceFirst("(/v1/boards/[^/]+/proxy).*", "$1");
        return "https".equals(context.header("X-Forwarded-Proto")) ? base.replaceFirst("^http:", "https:") : base;
    }

    private void send(Context context, ProxyRequest request, ProxyAnswer answer) {
        // The answer to a write is not held back: the caller would take the write for undone.
        if (request.isRead()) {
            BoardChoice.requireOpen(context);
        }
        context.status(answer.status());
        answer.headers().forEach((name, values) -> {
            context.header(name, recode(values.get(0), UTF_8, ISO_8859_1));
            values.stream().skip(1).forEach(value -> context.res().addHeader(name, recode(value, UTF_8, ISO_8859_1)));
        });
        if (isVerbatim()) {
            // Past the servlet API, which has a default type and respells the board's.
            ServletContextRequest.getServletContextRequest(context.req())
                    .getServletContextResponse()
                    .getWrapped()
                    .getHeaders()
                    .put("Content-Type", answer.headers().getOrDefault("content-type", List.of()));
        }
        try {
            if (request.head()) {
                // Sent now, or the server would declare a length of 0 where the length is not known.
                context.res().flushBuffer();
                return;
            }
            // Javalin's stream compresses, and decides by the size of the first write whether to.
            OutputStream out =
                    isVerbatim() ? context.res().getOutputStream() : new BufferedOutputStream(context.outputStream());
            answer.body().writeTo(out);
            out.flush();
        } catch (IOException e) {
            LOG.debug("A caller hung up before the end of its answer.", e);
        }
    }
}
