package io.boardpool.worker.mcp;

import io.boardpool.worker.api.HttpRoute;
import io.boardpool.worker.service.Services;
import org.jspecify.annotations.Nullable;

/** The route {@code /mcp}. The SDK is loaded on first use, since many workers never need it. */
public final class McpEndpoint {
    private final Services services;
    private final String version;
    private @Nullable McpTransport transport;

    public McpEndpoint(Services services, String version) {
        this.services = services;
        this.version = version;
    }

    public HttpRoute route() {
        return HttpRoute.post("/mcp", context -> transport().serve(context));
    }

    private synchronized McpTransport transport() {
        if (transport == null) {
            transport = McpTransport.start(new Toolbox(services), version);
        }
        return transport;
    }
}
