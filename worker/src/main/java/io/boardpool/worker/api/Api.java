package io.boardpool.worker.api;

import static java.util.Objects.requireNonNull;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** All routes of a worker, behind one check of access. */
public final class Api {
    private static final Set<String> UNCOUNTED = Set.of("/livez", "/readyz", "/metrics");

    private final BoardChoice choice;
    private final Supplier<HttpSettings> settings;
    private final AccessControl control;
    final EventStreams streams;
    private final List<HttpRoute> routes = new ArrayList<>();

    /** {@code more} are the routes that other packages serve. {@code threads} write the event streams, and must not queue. */
    public Api(
            Supplier<HttpSettings> settings,
            Health health,
            ServedBoards boards,
            Overview overview,
            Executor threads,
            List<HttpRoute> more) {
        this.streams = new EventStreams(threads);
        this.settings = settings;
        this.control = new AccessControl(settings);
        this.choice = new BoardChoice(boards);
        routes.add(HttpRoute.get("/livez", context -> probe(context, health.isLive()))
                .openTo(Audience.EVERYONE));
        routes.add(HttpRoute.get("/readyz", context -> probe(context, health.isReady()))
                .openTo(Audience.EVERYONE));
        routes.add(HttpRoute.get("/openapi.json", Api::describe).openTo(Audience.AGENTS));
        routes.add(HttpRoute.get(
                        "/v1/boards", context -> Requests.sendCountedJson(context, overview.list(Access.of(context))))
                .openTo(Audience.AGENTS));
        routes.addAll(new FeedRoutes(streams).routes());
        routes.addAll(BoardRoutes.routes());
        routes.addAll(WorkRoutes.routes());
        routes.addAll(OperatorRoutes.routes());
        routes.addAll(ProxyRoutes.routes(this::serveProxy));
        routes.addAll(more);
    }

    public List<HttpRoute> routes() {
        return List.copyOf(routes);
    }

    void register(RoutesConfig config) {
        config.before(context -> {
            // An answer may hold a stranger's text, which a browser must not run in the pool's origin.
            context.header("Content-Security-Policy", "default-src 'none'; sandbox")
                    .header("X-Content-Type-Options", "nosniff")
                    .header("Cache-Control", "no-cache");
            choice.lookUp(context);
            control.check(context, BoardChoice.found(context));
        });
        for (HttpRoute route : routes) {
            config.addHttpHandler(route.method(), route.path(), context -> serve(route, context));
            // Javalin would answer HEAD with 200 and never ask the route.
            if (AccessControl.PROBES.contains(route.path())) {
                config.head(route.path(), route.handler());
            } else if (route.method().equals(HandlerType.GET)
                    && !methodsOf(route).contains("HEAD")) {
                config.before(route.path(), context -> refuseHead(route, context));
            }
        }
        for (String path : ProxyRoutes.PATHS) {
            config.before(path, context -> serveOtherMethod(path, context));
        }
        Problems.register(config);
    }

    /** The proxy takes any method, and Javalin routes only those that it was told of. */
    private void serveOtherMethod(String path, Context context) throws Exception {
        if (!ProxyRoutes.METHODS.contains(context.method())) {
            serve(new HttpRoute(context.method(), path, Audience.AGENTS, this::serveProxy), context);
            context.skipRemainingHandlers();
        }
    }

    private void serveProxy(Context context) {
        new ProxyRoutes(BoardChoice.of(context).proxy(), new TokenSearch(settings.get(), Access.of(context)))
                .serve(context);
    }

    private void refuseHead(HttpRoute route, Context context) {
        if (context.method().equals(HandlerType.HEAD)) {
            context.status(405)
                    .header("Allow", String.join(", ", methodsOf(route)))
                    .skipRemainingHandlers();
        }
    }

    private List<String> methodsOf(HttpRoute route) {
        return routes.stream()
                .filter(other -> other.path().equals(route.path()))
                .map(other -> other.method().name())
                .toList();
    }

    private void serve(HttpRoute route, Context context) throws Exception {
        control.check(context, route);
        String name = context.pathParamMap().getOrDefault("name", "");
        boolean stream = FeedRoutes.opensStream(route, context);
        if (!name.isEmpty()) {
            ServedBoard board = BoardChoice.found(context).orElseThrow(() -> choice.unknown(context, name));
            BoardChoice.requireOpen(context);
            // An EventSource would never come back after a 503, so its stream opens and waits.
            if (!(stream && EventStreams.isEventSource(context))) {
                BoardChoice.requireJoinable(board);
            }
        }
        // A stream holds no thread once it is open, and a monitor must get through when the worker is full.
        if (!UNCOUNTED.contains(route.path()) && !stream) {
            RequestLimits.usageOf(context).admit(route.method(), name.isEmpty() ? choice.soleName() : name);
        }
        route.handler().handle(context);
    }

    private static void probe(Context context, boolean healthy) {
        context.status(healthy ? 200 : 503).result(healthy ? "ok\n" : "no\n");
    }

    private static void describe(Context context) {
        context.contentType("application/json").result(requireNonNull(Api.class.getResourceAsStream("openapi.json")));
    }
}
