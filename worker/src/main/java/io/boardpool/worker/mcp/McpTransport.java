package io.boardpool.worker.mcp;

import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.worker.api.Requests;
import io.javalin.http.Context;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.json.jackson3.JacksonMcpJsonMapper;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.transport.HttpServletStatelessServerTransport;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.Map;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.node.ObjectNode;

/** The SDK's stateless server. Its servlet is called from a route, so that it stands behind the same check of access. */
final class McpTransport {
    private final HttpServletStatelessServerTransport servlet;

    McpTransport(Toolbox toolbox, String version) {
        JacksonMcpJsonMapper mapper = new JacksonMcpJsonMapper(new WithoutNull(JsonMapper.builder(JsonFactory.builder()
                        .streamReadConstraints(StreamReadConstraints.builder()
                                .maxNestingDepth(32)
                                .build())
                        .build())
                .addModule(new SimpleModule().addSerializer(McpError.class, new WithoutStackTrace()))));
        servlet = HttpServletStatelessServerTransport.builder()
                .jsonMapper(mapper)
                .messageEndpoint(McpEndpoint.PATH)
                .maxRequestSize(Requests.LARGEST_BODY)
                .contextExtractor(request -> McpTransportContext.create(Map.of(
                        Toolbox.CALLER,
                        request.getAttribute(Toolbox.CALLER),
                        Toolbox.AGENT,
                        request.getAttribute(Toolbox.AGENT))))
                .build();
        McpServer.sync(servlet)
                .serverInfo("boardpool", version)
                .instructions(toolbox.instructions())
                .capabilities(
                        McpSchema.ServerCapabilities.builder().tools(false).build())
                .jsonMapper(mapper)
                .immediateExecution(true)
                .tools(toolbox.tools())
                .build();
    }

    void serve(Context context) throws ServletException, IOException {
        context.attribute(Toolbox.CALLER, Requests.caller(context));
        context.attribute(Toolbox.AGENT, requireNonNullElse(context.queryParam("agent"), ""));
        servlet.service(context.req(), context.res());
    }

    /** The SDK takes the body {@code null} for a message, and fails on it with a 500. */
    private static final class WithoutNull extends JsonMapper {
        private static final long serialVersionUID = 1;

        WithoutNull(JsonMapper.Builder builder) {
            super(builder);
        }

        @Override
        @SuppressWarnings("TypeParameterUnusedInFormals") // Jackson's signature.
        public <T> T readValue(String content, JavaType type) {
            T value = super.readValue(content, type);
            if (value == null) {
                throw new IllegalArgumentException("A message must be a JSON object.");
            }
            return value;
        }
    }

    /** The SDK writes its exceptions to the response as they are, stack trace and all. */
    private static final class WithoutStackTrace extends ValueSerializer<McpError> {
        @Override
        public void serialize(McpError error, JsonGenerator json, SerializationContext context) {
            String message = String.valueOf(error.getMessage());
            ObjectNode response = Json.object().put("jsonrpc", "2.0").putNull("id");
            response.putObject("error")
                    .put("code", error.getJsonRpcError().code())
                    .put(
                            "message",
                            message.contains("Exception")
                                    ? "The request failed. Check that its params fit its method."
                                    : Text.printable(message, 200));
            json.writeRawValue(Json.write(response));
        }
    }
}
