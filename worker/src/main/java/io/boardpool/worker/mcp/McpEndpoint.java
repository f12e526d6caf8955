package io.boardpool.worker.mcp;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.worker.api.Audience;
import io.boardpool.worker.api.BoardChoice;
import io.boardpool.worker.api.HttpRoute;
import io.boardpool.worker.api.Overview;
import io.boardpool.worker.api.Requests;
import io.javalin.http.Context;

/** The route {@code /mcp}. The SDK is loaded on first use, since many workers never need it. */
public record McpEndpoint(BoardChoice choice, Overview overview, String version) {

    public HttpRoute route() {
        return HttpRoute.post("/mcp", this::serve).openTo(Audience.AGENTS);
    }

    private void serve(Context context) {
        String agent = Requests.agent(context, requireNonNullElse(context.queryParam("agent"), ""));
        new McpTransport(new PoolTools(choice, overview, context), agent, version).serve(context);
    }
}
