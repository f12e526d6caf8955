package io.boardpool.worker.api;

import io.javalin.http.Handler;
import io.javalin.http.HandlerType;

/** A route, in Javalin's notation: {@code {name}} is one segment and {@code <name>} any number. */
public record Route(HandlerType method, String path, Handler handler) {
    static final String BOARD = "/v1/boards/{name}";

    public static Route get(String path, Handler handler) {
        return new Route(HandlerType.GET, path, handler);
    }

    public static Route post(String path, Handler handler) {
        return new Route(HandlerType.POST, path, handler);
    }
}
