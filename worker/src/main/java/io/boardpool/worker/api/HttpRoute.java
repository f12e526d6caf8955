package io.boardpool.worker.api;

import io.javalin.http.Handler;
import io.javalin.http.HandlerType;

/**
 * A route, in Javalin's notation: {@code {name}} is one segment and {@code <name>} any number. It is closed to agents
 * unless it says otherwise.
 */
public record HttpRoute(HandlerType method, String path, Audience audience, Handler handler) {
    static final String BOARD = "/v1/boards/{name}";

    public static HttpRoute get(String path, Handler handler) {
        return new HttpRoute(HandlerType.GET, path, Audience.OPERATOR, handler);
    }

    public static HttpRoute post(String path, Handler handler) {
        return new HttpRoute(HandlerType.POST, path, Audience.POOL_TOKEN, handler);
    }

    public HttpRoute openTo(Audience callers) {
        return new HttpRoute(method, path, callers, handler);
    }
}
