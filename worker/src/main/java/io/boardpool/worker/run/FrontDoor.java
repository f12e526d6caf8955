package io.boardpool.worker.run;

import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.feed.Feed;
import io.boardpool.coordinator.redis.Redis;
import io.boardpool.coordinator.status.Backlog;
import io.boardpool.coordinator.status.RequestLog;
import io.boardpool.worker.api.Api;
import io.boardpool.worker.api.Health;
import io.boardpool.worker.api.HttpServer;
import io.boardpool.worker.api.HttpSettings;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.dashboard.Dashboard;
import io.boardpool.worker.loop.Loop;
import io.boardpool.worker.loop.Outage;
import io.boardpool.worker.loop.Pace;
import io.boardpool.worker.mcp.McpEndpoint;
import io.boardpool.worker.metrics.MetricsEndpoint;
import io.boardpool.worker.proxy.Proxy;
import io.boardpool.worker.service.ChangeHub;
import io.boardpool.worker.service.Services;
import io.boardpool.worker.service.WaitingRoom;
import java.net.BindException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Wires up the ways in for agents: HTTP, events, the proxy and MCP. */
final class FrontDoor {
    private final HttpSettings settings;
    private final WaitingRoom room = new WaitingRoom();
    private final ChangeHub hub;
    private final Loop following;
    private final Api api;
    private @Nullable HttpServer server;

    FrontDoor(
            WorkerSettings worker,
            Redis redis,
            Budget budget,
            Gateway gateway,
            Health health,
            Outage outage,
            Runnable wakeSenders) {
        settings = worker.http();
        Pace pace = new Pace();
        hub = new ChangeHub(new Feed(redis), redis.openLink(), pace);
        following = new Loop("changes", pace, outage, hub::readOnce);
        Services services = Services.over(redis, hub, room, wakeSenders);
        Proxy proxy = new Proxy(services, redis, budget, gateway, worker.board().url(), settings.maxWait());
        Dashboard dashboard =
                new Dashboard(services, health, new RequestLog(redis), new Feed(redis), new Backlog(redis));
        api = new Api(
                settings,
                health,
                services,
                proxy,
                List.of(
                        dashboard.page(),
                        dashboard.data(),
                        new McpEndpoint(services, worker.member().version()).route(),
                        new MetricsEndpoint(services, gateway.tally(), health).route()));
    }

    Loop loop() {
        return following;
    }

    /** Returns the address that it listens on. */
    String open() throws BindException {
        server = HttpServer.start(settings, api);
        return settings.address().getHostString() + ":" + server.port();
    }

    /** Ends every wait, so that callers come back to another worker. */
    void sendCallersAway() {
        room.close();
        api.sendSubscribersAway();
        following.stop();
    }

    void close() {
        if (server != null) {
            server.close();
        }
        hub.close();
    }
}
