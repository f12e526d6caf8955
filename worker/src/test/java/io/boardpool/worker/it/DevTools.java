package io.boardpool.worker.it;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.boardpool.common.internal.Json;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Chromium's DevTools protocol, for one new tab. It keeps every event. */
final class DevTools implements WebSocket.Listener {
    private final Map<Integer, CompletableFuture<JsonNode>> replies = new ConcurrentHashMap<>();
    private final List<JsonNode> events = new CopyOnWriteArrayList<>();
    private final StringBuilder partial = new StringBuilder();
    private WebSocket socket;
    private String tab;

    static DevTools open(URI browser) {
        DevTools tools = new DevTools();
        tools.socket = HttpClient.newHttpClient()
                .newWebSocketBuilder()
                .buildAsync(browser, tools)
                .orTimeout(90, SECONDS)
                .join();
        JsonNode target = tools.call("Target.createTarget", Map.of("url", "about:blank"));
        tools.tab = Json.text(
                tools.call("Target.attachToTarget", Map.of("targetId", target.path("targetId"), "flatten", true)),
                "sessionId");
        return tools;
    }

    JsonNode call(String method, Map<String, ?> parameters) {
        JsonNode reply = send(method, parameters).orTimeout(90, SECONDS).join();
        if (reply.has("error")) {
            throw new IllegalStateException(method + ": " + reply.path("error"));
        }
        return reply.path("result");
    }

    synchronized CompletableFuture<JsonNode> send(String method, Map<String, ?> parameters) {
        int id = replies.size() + 1;
        CompletableFuture<JsonNode> reply = new CompletableFuture<>();
        replies.put(id, reply);
        ObjectNode message = Json.object().put("id", id).put("method", method).putPOJO("params", parameters);
        socket.sendText(Json.write(tab == null ? message : message.put("sessionId", tab)), true)
                .join();
        return reply;
    }

    /** The parameters of each event of this name so far. */
    List<JsonNode> events(String method) {
        return events.stream()
                .filter(event -> Json.text(event, "method").equals(method))
                .map(event -> event.path("params"))
                .toList();
    }

    @Override
    public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
        partial.append(part);
        if (last) {
            JsonNode message = Json.read(partial.toString());
            partial.setLength(0);
            if (message.has("id")) {
                replies.get(message.path("id").asInt()).complete(message);
            } else {
                events.add(message);
            }
        }
        from.request(1);
        return null;
    }
}
