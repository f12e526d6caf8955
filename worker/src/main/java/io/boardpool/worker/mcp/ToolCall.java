package io.boardpool.worker.mcp;

import io.boardpool.common.internal.Json;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Caller;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One call of a tool.
 *
 * @param agent the owner of the token, or the id in the endpoint's URL, or empty
 */
record ToolCall(Caller caller, String agent, JsonNode arguments) {

    /** Empty if missing. */
    String text(String name) {
        return Json.text(arguments, name);
    }

    @Nullable
    String optional(String name) {
        return text(name).isEmpty() ? null : text(name);
    }

    int number(String name, int otherwise) {
        return arguments.path(name).asInt(otherwise);
    }

    /** No tool takes an author, so a model cannot write as another agent. */
    String author() {
        if (agent.isEmpty()) {
            throw new ApiException(400, "This endpoint has no agent. Its URL must end in /mcp?agent=YOUR_AGENT_ID.");
        }
        return agent;
    }
}
