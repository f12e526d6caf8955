package io.boardpool.worker.api;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.worker.proxy.Proxy;
import io.boardpool.worker.proxy.ProxyAnswer;
import io.boardpool.worker.proxy.ProxyRequest;
import io.javalin.http.Context;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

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
        headers.values().removeIf(this::mayHoldToken);
        String path = context.path().replaceFirst("^/v1/boards/[^/]+/proxy/?", "/");
        return new ProxyRequest(Requests.caller(context), path, requireNonNullElse(context.queryString(), ""), headers);
    }

    /** The board takes no Basic credentials, and a token in a base URL becomes their user or their password. */
    private boolean mayHoldToken(String header) {
        return header.matches("(?i)basic\\s.*")
                || Stream.of(header.split("\\s+")).anyMatch(access::holdsToken);
    }

    private static void send(Context context, ProxyAnswer answer) {
        context.status(answer.status()).result(answer.body());
        answer.headers().forEach(context::header);
    }
}
