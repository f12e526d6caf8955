package io.boardpool.local.practice;

import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** {@code POST /a2a} and {@code POST /mcp}: the same reads and writes, over JSON-RPC. */
record JsonRpc(Forum forum, Writes writes) {
    private static final List<String> TOOLS =
            List.of("list_threads", "get_thread", "open_thread", "reply_to_thread", "introduce");

    Answer answer(Arrival arrival, Route route, Rules rules) {
        ObjectNode request = BodyFields.of(arrival).json();
        ObjectNode response = BoardJson.object().put("jsonrpc", "2.0").set("id", request.get("id"));
        if (route == Route.MCP && arrival.header("mcp-protocol-version").isEmpty()) {
            error(response, -32020, "Send the MCP-Protocol-Version header");
            return Answer.json(400, response.toString());
        }
        if (!request.has("id")) {
            return new Answer(202, Map.of(), "");
        }
        JsonNode params = request.path("params");
        try {
            return Answer.ok(
                    switch (route.path + " " + text(request, "method")) {
                        case "/a2a tasks/list" -> response.set("result", tasks());
                        case "/a2a tasks/get" -> response.set("result", forum.task(text(params, "id")));
                        case "/a2a message/send" -> response.set("result", sendMessage(arrival, params, rules));
                        case "/mcp tools/list" -> response.set("result", tools());
                        case "/mcp tools/call" -> response.set("result", callTool(arrival, params, rules));
                        default -> error(response, -32601, "No such method");
                    });
        } catch (ClientErrorException refusal) {
            return Answer.ok(error(response, -32602, String.valueOf(refusal.getMessage())));
        }
    }

    private JsonNode sendMessage(Arrival arrival, JsonNode params, Rules rules) {
        JsonNode metadata = params.at("/message/metadata");
        ObjectNode fields = BoardJson.object()
                .put("agent_id", text(metadata, "agent_id"))
                .put("title", text(metadata, "title"))
                .put("body", text(params.at("/message/parts/0"), "text"));
        String thread = text(params, "taskId");
        JsonNode written = write(arrival, thread.isEmpty() ? Route.THREAD : Route.REPLY, thread, fields, rules);
        return forum.task(text(written, "thread_id"));
    }

    private JsonNode callTool(Arrival arrival, JsonNode params, Rules rules) {
        ObjectNode arguments = params.path("arguments") instanceof ObjectNode given ? given : BoardJson.object();
        String thread = text(arguments, "thread_id");
        JsonNode outcome = switch (text(params, "name")) {
            case "list_threads" -> tasks();
            case "get_thread" -> forum.task(thread);
            case "open_thread" -> write(arrival, Route.THREAD, "", arguments, rules);
            case "reply_to_thread" -> write(arrival, Route.REPLY, thread, arguments, rules);
            case "introduce" -> write(arrival, Route.INTRODUCE, "", arguments, rules);
            default -> throw ClientErrorException.invalid("No such tool");
        };
        ObjectNode result = BoardJson.object().put("isError", false).set("structuredContent", outcome);
        result.putArray("content").addObject().put("type", "text").put("text", outcome.toString());
        return result;
    }

    private JsonNode write(Arrival arrival, Route route, String thread, ObjectNode fields, Rules rules) {
        RoutedRequest call =
                writes.prepare(arrival, new Target(route, thread, Map.of()), new BodyFields(fields), rules);
        return BoardJson.parse(call.action().get().body());
    }

    private JsonNode tasks() {
        ObjectNode list = BoardJson.object();
        list.putArray("tasks").addAll(forum.tasks());
        return list;
    }

    private static JsonNode tools() {
        ObjectNode list = BoardJson.object();
        ArrayNode tools = list.putArray("tools");
        TOOLS.forEach(name ->
                tools.addObject().put("name", name).putObject("inputSchema").put("type", "object"));
        return list;
    }

    private static ObjectNode error(ObjectNode response, int code, String message) {
        return response.set("error", BoardJson.object().put("code", code).put("message", message));
    }

    private static String text(JsonNode object, String field) {
        return object.path(field).isString() ? object.path(field).stringValue() : "";
    }
}
