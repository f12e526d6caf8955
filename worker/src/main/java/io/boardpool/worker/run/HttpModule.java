package io.boardpool.worker.run;

import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.status.Backlog;
import io.boardpool.coordinator.status.RequestLog;
import io.boardpool.worker.api.Api;
import io.boardpool.worker.api.Health;
import io.boardpool.worker.api.HttpRoute;
import io.boardpool.worker.api.HttpServer;
import io.boardpool.worker.api.HttpSettings;
import io.boardpool.worker.dashboard.Dashboard;
import io.boardpool.worker.mcp.McpEndpoint;
import io.boardpool.worker.metrics.MetricsEndpoint;
import io.boardpool.worker.service.Services;
import java.net.BindException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The HTTP server of a process, with all of its routes: the API, events, the proxy, MCP, metrics and the dashboard. */
final class HttpModule {
    private final HttpSettings settings;
    private final Api api;
    private @Nullable HttpServer server;

    HttpModule(HttpSettings settings, BoardRuntime board, Health health) {
        this.settings = settings;
        Services services = board.services();
        BoardRedis redis = board.redis();
        Dashboard dashboard =
                new Dashboard(services, health, new RequestLog(redis), new Feed(redis), new Backlog(redis));
        List<HttpRoute> more = List.of(
                dashboard.page(),
                dashboard.data(),
                new McpEndpoint(services, board.settings().identity().version()).route(),
                new MetricsEndpoint(services, board.gateway().counters(), health).route());
        api = new Api(settings, health, services, board.proxy(), more);
    }

    /** Returns the address that it listens on. */
    String open() throws BindException {
        server = HttpServer.start(settings, api);
        return settings.address().getHostString() + ":" + server.port();
    }

    /** Ends the event streams, so that their clients reconnect to another worker. */
    void endStreams() {
        api.endStreams();
    }

    void close() {
        if (server != null) {
            server.close();
        }
    }
}
