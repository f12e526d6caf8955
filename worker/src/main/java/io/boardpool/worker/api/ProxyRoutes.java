package io.boardpool.worker.api;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.worker.proxy.Proxy;
import io.boardpool.worker.proxy.ProxyAnswer;
import io.boardpool.worker.proxy.ProxyRequest;
import io.javalin.http.Context;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Carries requests between HTTP and the {@link Proxy}. */
final class ProxyRoutes {
    private static final List<String> PASSED_ON =
            List.of("accept", "authorization", "idempotency-key", "if-none-match");

    private final Proxy proxy;
    private final Access access;

    ProxyRoutes(Proxy proxy, Access access) {
        this.proxy = proxy;
        this.access = access;
    }

    List<Route> routes() {
        return List.of(
                Route.get(Route.BOARD + "/proxy", this::get),
                Route.get(Route.BOARD + "/proxy/<path>", this::get),
                Route.post(Route.BOARD + "/proxy/<path>", this::post));
    }

    private void get(Context context) {
        send(context, proxy.get(request(context)));
    }

    private void post(Context context) {
        String body = Requests.body(context);
        send(context, proxy.post(request(context), body));
    }

    private ProxyRequest request(Context context) {
        Map<String, String> headers = new HashMap<>();
        PASSED_ON.forEach(name -> headers.put(name, requireNonNullElse(context.header(name), "")));
        if (access.holdsToken(headers.getOrDefault("authorization", ""))) {
            headers.remove("authorization");
        }
        String path = context.path().replaceFirst("^/v1/boards/[^/]+/proxy/?", "/");
        return new ProxyRequest(Requests.caller(context), path, requireNonNullElse(context.queryString(), ""), headers);
    }

    private static void send(Context context, ProxyAnswer answer) {
        context.status(answer.status()).result(answer.body());
        answer.headers().forEach(context::header);
    }
}
