package io.boardpool.worker.mcp;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.worker.api.BoardChoice;
import io.boardpool.worker.api.Requests;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Caller;
import io.javalin.http.Context;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.json.jackson3.JacksonMcpJsonMapper;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpStatelessServerHandler;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.ErrorCodes;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCRequest;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCResponse;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCResponse.JSONRPCError;
import io.modelcontextprotocol.spec.McpStatelessServerTransport;
import io.modelcontextprotocol.spec.ProtocolVersions;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Carries one message between a route and a stateless server of the SDK, which is built for it since the tools
 * change with the boards. The SDK's own servlet refuses a client that lists
 * only one of the two media types, ignores the protocol version, and writes stack traces into its errors.
 */
final class McpTransport implements McpStatelessServerTransport {
    private static final List<String> VERSIONS = List.of(
            ProtocolVersions.MCP_2024_11_05,
            ProtocolVersions.MCP_2025_03_26,
            ProtocolVersions.MCP_2025_06_18,
            ProtocolVersions.MCP_2025_11_25);

    /** The count of tokens is bounded because a tree of tiny values takes many times the memory of its text. */
    private static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(32)
                            .maxTokenCount(2000)
                            .build())
                    .build())
            .build();

    private final PoolTools tools;
    private final String agent;
    private final String release;
    private @Nullable McpStatelessServerHandler handler;

    McpTransport(PoolTools tools, String agent, String release) {
        this.agent = agent;
        this.tools = tools;
        this.release = release;
    }

    @Override
    public void setMcpHandler(McpStatelessServerHandler handler) {
        this.handler = handler;
    }

    @Override
    public List<String> protocolVersions() {
        return VERSIONS;
    }

    @Override
    public Mono<Void> closeGracefully() {
        return Mono.empty();
    }

    void serve(Context context) {
        String body = Requests.body(context);
        String version = Requests.header(context, "MCP-Protocol-Version");
        if (!version.isEmpty() && !VERSIONS.contains(version)) {
            String supported = String.join(", ", VERSIONS);
            refuse(context, 400, "MCP-Protocol-Version is " + Text.quoted(version) + ". Use one of " + supported + ".");
        } else if (!requireNonNullElse(context.contentType(), "").matches("(?i)application/json\\s*(;.*)?")) {
            refuse(context, 415, "Content-Type must be application/json.");
        } else {
            parse(body)
                    .ifPresentOrElse(
                            message -> handle(context, message),
                            () -> refuse(context, 400, "The body must be one JSON-RPC request or notification."));
        }
    }

    private void handle(Context context, ObjectNode message) {
        if (!message.has("id")) {
            // A stateless server has nothing to do on any notification.
            context.status(202);
            return;
        }
        Optional<AnswerFormat> format = AnswerFormat.acceptedBy(context);
        if (format.isEmpty()) {
            refuse(context, 406, "Accept must allow application/json or text/event-stream.");
            return;
        }
        // Frameworks fill each optional argument that a model left out with null.
        if (message.at("/params/arguments") instanceof ObjectNode arguments) {
            arguments.removeNulls();
        }
        String answer = Text.escaped(MAPPER.writeValueAsString(answer(context, message)));
        byte[] framed = format.get().frame(answer);
        Requests.holdAnswer(context, framed.length);
        context.contentType(format.get().type() + ";charset=utf-8").result(framed);
    }

    private JSONRPCResponse answer(Context context, ObjectNode message) {
        String method = Json.text(message, "method");
        List<Tool> offered = List.of();
        if (method.equals("tools/list")) {
            offered = tools.listed();
        } else if (method.equals("tools/call") && message.path("params") instanceof ObjectNode params) {
            try {
                offered = tools.calledBy(params).stream().toList();
            } catch (ApiException refusal) {
                return JSONRPCResponse.result(request(message).id(), Tool.refusal(refusal));
            }
        }
        Caller caller = Requests.caller(context);
        McpServer.sync(this)
                .serverInfo("boardpool", release)
                .instructions(Json.text(Tool.CATALOGUE, "instructions"))
                .capabilities(
                        McpSchema.ServerCapabilities.builder().tools(false).build())
                .jsonMapper(new JacksonMcpJsonMapper(MAPPER))
                .immediateExecution(true)
                .tools(offered.stream()
                        .map(tool -> tool.calledAs(caller, agent))
                        .toList())
                .build();
        JSONRPCResponse response = respond(request(message));
        // The answer to a write is not held back: the caller would take the write for undone.
        if (offered.stream().noneMatch(Tool::writes)) {
            BoardChoice.requireOpen(context);
        }
        return response;
    }

    private JSONRPCResponse respond(JSONRPCRequest request) {
        JSONRPCError invalid = new JSONRPCError(
                ErrorCodes.INVALID_PARAMS, "The request failed. Check that its params fit its method.");
        return requireNonNull(
                Mono.defer(() -> requireNonNull(handler).handleRequest(McpTransportContext.EMPTY, request))
                        .onErrorReturn(JSONRPCResponse.error(request.id(), invalid))
                        .block());
    }

    private static JSONRPCRequest request(ObjectNode message) {
        return MAPPER.treeToValue(message, JSONRPCRequest.class);
    }

    private static Optional<ObjectNode> parse(String body) {
        try {
            JsonNode message = MAPPER.readTree(body);
            JsonNode id = message.path("id");
            boolean idFits = id.isMissingNode() || id.isString() || (id.isIntegralNumber() && id.canConvertToLong());
            return idFits && message.path("method").isString()
                    ? Optional.of(((ObjectNode) message).put("jsonrpc", McpSchema.JSONRPC_VERSION))
                    : Optional.empty();
        } catch (JacksonException notJson) {
            return Optional.empty();
        }
    }

    private static void refuse(Context context, int status, String message) {
        ObjectNode response = Json.object().put("jsonrpc", "2.0").putNull("id");
        response.putObject("error").put("code", ErrorCodes.INVALID_REQUEST).put("message", message);
        Requests.sendJson(context.status(status), response);
    }
}
