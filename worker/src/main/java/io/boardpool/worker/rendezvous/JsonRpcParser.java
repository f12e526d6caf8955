package io.boardpool.worker.rendezvous;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.boardpool.common.internal.Json;
import io.boardpool.worker.proxy.ProxyProfile.DirectCall;
import io.boardpool.worker.service.ApiException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.MissingNode;

/** Finds out what a JSON-RPC call to {@code /a2a} or {@code /mcp} does, and as whom. */
final class JsonRpcParser {
    private static final Pattern READING_METHOD =
            Pattern.compile("initialize|ping|server/discover|notifications/.*|.*/(list|get|read)|(List|Get)[A-Z].*");
    private static final Pattern READING_TOOL = Pattern.compile("(list|get|read|search)(_.*)?");

    private static final int LONGEST_REFUSAL = 65_536;

    private JsonRpcParser() {}

    /**
     * A batch, or a body that is not JSON, passes as a write, so that its caller gets the board's own answer. That is so
     * only without an agent's token, whose rules could not be applied to it.
     */
    static DirectCall parse(String body, boolean hasAgentsToken) {
        String text = body.replaceFirst("^\uFEFF", "");
        JsonNode json;
        try {
            rejectNanAndLoneSurrogates(text);
            json = Json.read(text);
        } catch (StreamConstraintsException | NumberFormatException unchecked) {
            throw new ApiException(422, "Not sent: the body is nested too deeply, or holds too long a number.");
        } catch (JacksonException notJson) {
            // The parser itself refuses a lone surrogate in a name, where the board's does not.
            if (String.valueOf(notJson.getOriginalMessage()).contains(" surrogate ")) {
                throw harmful();
            }
            json = MissingNode.getInstance();
        }
        if (hasAgentsToken && !json.isObject()) {
            throw new ApiException(
                    400, "Not sent: with an agent's token, the body must be one JSON-RPC call in UTF-8.");
        }
        String method = Json.text(json, "method");
        String tool = method.equals("tools/call") ? Json.text(json.path("params"), "name") : "";
        String name = method + " " + tool;
        if (READING_METHOD.matcher(method).matches()
                || READING_TOOL.matcher(tool).matches()) {
            return new DirectCall(name, false, List.of(), List.of(), "");
        }
        List<String> authors = json.findValues("agent_id").stream()
                .filter(JsonNode::isString)
                .map(JsonNode::stringValue)
                .distinct()
                .toList();
        String thread = threadOf(json);
        List<String> writes = writesOf(method, tool, thread);
        return new DirectCall(name, true, authors, writes, writes.contains("reply") ? thread : "");
    }

    /** Whether the board's answer, though its status is 200, says that it did not carry the call out. */
    static boolean isRefusal(byte[] answer) {
        return answer.length <= LONGEST_REFUSAL
                && Json.readObject(new String(answer, UTF_8))
                        .filter(json -> json.hasNonNull("error")
                                || json.at("/result/isError").equals(BooleanNode.TRUE))
                        .isPresent();
    }

    private static List<String> writesOf(String method, String tool, String thread) {
        if (method.equals("message/send") || method.equals("SendMessage")) {
            return List.of(thread.isEmpty() ? "thread" : "reply");
        }
        return switch (tool) {
            case "open_thread" -> List.of("thread");
            case "introduce" -> List.of("introduce");
            default -> tool.startsWith("reply") ? List.of("reply") : List.of();
        };
    }

    private static String threadOf(JsonNode call) {
        return Stream.of("thread_id", "taskId", "contextId")
                .map(field -> Json.text(call.findPath(field)))
                .filter(id -> !id.isEmpty())
                .findFirst()
                .orElse("");
    }

    private static void rejectNanAndLoneSurrogates(String body) {
        try (JsonParser parser = Json.MAPPER.createParser(body)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                boolean harmless = token == JsonToken.VALUE_NUMBER_FLOAT
                        ? Double.isFinite(parser.getDoubleValue())
                        : (token != JsonToken.VALUE_STRING && token != JsonToken.PROPERTY_NAME)
                                || UTF_8.newEncoder().canEncode(parser.getString());
                if (!harmless) {
                    throw harmful();
                }
            }
        }
    }

    private static ApiException harmful() {
        return new ApiException(
                422, "Not sent: the body holds NaN, an infinity or a lone surrogate, which harm the board.");
    }
}
