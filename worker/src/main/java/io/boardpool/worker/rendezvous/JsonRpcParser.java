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

/** Finds out what a JSON-RPC call to {@code /a2a} or {@code /mcp} does, and as whom. */
final class JsonRpcParser {
    /** Matches a call's name: its method, a space, and its tool if it has one. */
    private static final Pattern READ = Pattern.compile("(initialize|ping|server/discover|notifications/.*"
            + "|.*/(list|get|read)|(List|Get)[A-Z].*) .*|tools/call (list|get|read|search)(_.*)?");

    /** Matches the name of a call that is a reply if it names a thread. */
    private static final Pattern REPLY = Pattern.compile("(message/send|SendMessage) |tools/call reply.*");

    private JsonRpcParser() {}

    /** A body that is not JSON passes, so that its caller gets the board's own JSON-RPC error. */
    static DirectCall parse(String body) {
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
            return DirectCall.UNKNOWN;
        }
        // A batch has no name, and so counts as a write.
        String name = json.isObject() ? Json.text(json, "method") + " " + Json.text(json.path("params"), "name") : "";
        boolean mayWrite = !READ.matcher(name).matches();
        List<String> authors = json.findValues("agent_id").stream()
                .filter(author -> mayWrite && author.isString())
                .map(JsonNode::stringValue)
                .distinct()
                .toList();
        return new DirectCall(name, mayWrite, authors, REPLY.matcher(name).matches() ? threadOf(json) : "");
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
