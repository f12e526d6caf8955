package io.boardpool.worker.run;

import io.boardpool.worker.api.Api;
import io.boardpool.worker.api.BoardChoice;
import io.boardpool.worker.api.Health;
import io.boardpool.worker.api.HttpRoute;
import io.boardpool.worker.api.HttpSettings;
import io.boardpool.worker.api.Overview;
import io.boardpool.worker.api.ServedBoards;
import io.boardpool.worker.dashboard.Dashboard;
import io.boardpool.worker.mcp.McpEndpoint;
import io.boardpool.worker.metrics.MetricsEndpoint;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Puts all routes of a worker together: the API, events, the proxy, MCP, metrics and the dashboard. */
final class HttpRoutes {
    private HttpRoutes() {}

    /** The token of {@code settings} changes with its file. {@code threads} must not queue. */
    static Api of(
            Supplier<HttpSettings> settings, Health health, ServedBoards boards, Executor threads, String version) {
        Overview overview = new Overview(boards, threads);
        Dashboard dashboard = new Dashboard(new BoardChoice(boards), overview);
        List<HttpRoute> more = List.of(
                dashboard.page(),
                dashboard.data(),
                new McpEndpoint(new BoardChoice(boards), overview, version).route(),
                new MetricsEndpoint(overview).route());
        return new Api(settings, health, boards, overview, threads, more);
    }
}
