package io.boardpool.worker.api;

import io.javalin.Javalin;
import io.javalin.http.Context;
import java.net.BindException;
import java.net.InetSocketAddress;

/** Serves the worker's routes. */
public final class HttpServer implements AutoCloseable {
    private static final int PORTS_TO_TRY = 100;

    private final Javalin javalin;

    private HttpServer(Javalin javalin) {
        this.javalin = javalin;
    }

    public static HttpServer start(HttpSettings settings, Health health) throws BindException {
        InetSocketAddress address = settings.address();
        for (int later = 0; ; later++) {
            try {
                return new HttpServer(create(health).start(address.getHostString(), address.getPort() + later));
            } catch (io.javalin.util.JavalinException e) {
                if (!settings.anyPort() || later == PORTS_TO_TRY) {
                    throw new BindException("--listen is " + address.getHostString() + ":" + address.getPort()
                            + ", which is taken or not this machine's. Choose another address.");
                }
            }
        }
    }

    private static Javalin create(Health health) {
        return Javalin.create(config -> {
            config.routes.get("/livez", context -> answer(context, health.isLive()));
            config.routes.get("/readyz", context -> answer(context, health.isReady()));
        });
    }

    private static void answer(Context context, boolean well) {
        context.status(well ? 200 : 503).result(well ? "ok\n" : "no\n");
    }

    public int port() {
        return javalin.port();
    }

    @Override
    public void close() {
        javalin.stop();
    }
}
