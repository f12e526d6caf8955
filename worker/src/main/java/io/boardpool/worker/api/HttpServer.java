package io.boardpool.worker.api;

import io.boardpool.worker.service.SharedLimit;
import io.javalin.Javalin;
import io.javalin.util.JavalinException;
import jakarta.servlet.DispatcherType;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.EnumSet;
import java.util.Optional;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Listens, and lets the requests in flight finish when it closes. */
public final class HttpServer implements AutoCloseable {
    private static final int PORTS_TO_TRY = 100;
    private static final long GRACE_MILLIS = 3000;
    private static final long LAST_CALLS_MILLIS = 2000;

    /** A connection takes memory even while it is idle. Those beyond this number wait to be accepted. */
    private static final int MOST_CONNECTIONS = 2 * EventStreams.MOST;

    private final KeepAlive keepAlive = new KeepAlive();
    private final HttpSettings settings;
    private final Api api;
    private @Nullable Javalin javalin;

    public HttpServer(HttpSettings settings, Api api) {
        this.settings = settings;
        this.api = api;
    }

    /** Returns the address that it listens on. */
    public String start() throws BindException {
        InetSocketAddress address = settings.address();
        for (int later = 0; ; later++) {
            try {
                javalin = create(address.getHostString(), address.getPort() + later)
                        .start();
                return address.getHostString() + ":" + javalin.port();
            } catch (JavalinException e) {
                if (!settings.anyPort() || later == PORTS_TO_TRY) {
                    throw new BindException("--listen is " + address.getHostString() + ":" + address.getPort()
                            + ", which is taken or not this machine's. Choose another address.");
                }
            }
        }
    }

    private Javalin create(String host, int port) {
        return Javalin.create(config -> {
            // More threads than callers may hold, so that the probes and the refusals always find one.
            config.jetty.threadPool = new QueuedThreadPool(
                    SharedLimit.total(RequestLimits.READS_AT_ONCE + RequestLimits.POSTS_AT_ONCE) + 56, 4, 30_000);
            config.jetty.addConnector((server, http) -> {
                ServerConnector connector = new ServerConnector(server, new HttpConnectionFactory(http));
                connector.setHost(host);
                connector.setPort(port);
                // A stopped worker's subscribers all come at once, and each that finds the queue full waits a second.
                connector.setAcceptQueueSize(EventStreams.MOST);
                return connector;
            });
            config.jetty.modifyServer(server -> {
                server.setStopTimeout(GRACE_MILLIS);
                server.setErrorHandler(Problems::sendForJetty);
                server.addBean(new NetworkConnectionLimit(MOST_CONNECTIONS, server));
            });
            config.jetty.modifyServletContextHandler(
                    handler -> handler.addFilter(new RequestLimits(), "/*", EnumSet.of(DispatcherType.REQUEST)));
            // Otherwise Jetty takes a header's value for an earlier one that differs only in case.
            config.jetty.modifyHttpConfiguration(http -> http.setHeaderCacheCaseSensitive(true));
            config.jetty.modifyHttpConfiguration(http -> http.addCustomizer(keepAlive));
            config.http.prefer405over404 = true;
            api.register(config.routes);
        });
    }

    /**
     * A load balancer moves only new connections, so each answer now closes its connection. Beyond loopback, where
     * there may be one, this waits for busy callers to get such an answer.
     */
    public void endKeepAlive() {
        keepAlive.end();
        if (javalin != null && !settings.isLoopback()) {
            try {
                Thread.sleep(LAST_CALLS_MILLIS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Ends the event streams, now and from now on, so that their clients reconnect to another worker. */
    public void endStreams() {
        api.streams.closeGracefully();
    }

    @Override
    public void close() {
        api.streams.close();
        try {
            Optional.ofNullable(javalin).ifPresent(Javalin::stop);
        } catch (JavalinException stillBusy) {
            LoggerFactory.getLogger(HttpServer.class).debug("Cut off the last requests.", stillBusy);
        }
    }
}
