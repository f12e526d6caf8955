package io.boardpool.worker.api;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.worker.post.MalformedPostException;
import io.boardpool.worker.post.StrictJson;
import io.boardpool.worker.service.ApiException;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** The body of an operator's or an agent's action: nothing, or a JSON object of strings. */
record ActionBody(ObjectNode json) {
    private static final int LONGEST_REASON = 1000;

    /** Refuses any other field and any parameter, since a misspelt {@code for} would pause for good. */
    static ActionBody read(Context context, String... fields) {
        Requests.allowOnly(context);
        String text = Requests.body(context);
        ObjectNode json;
        try {
            json = text.isBlank() ? Json.object() : StrictJson.read(text, "the body");
        } catch (MalformedPostException e) {
            throw new ApiException(400, "Not done: " + e.reason() + ".");
        }
        json.forEachEntry((name, value) -> {
            require(
                    List.of(fields).contains(name),
                    Text.quoted(name) + " is not a field here. "
                            + (fields.length == 0 ? "Send no body." : "Use " + String.join(", ", fields) + "."));
            // Some boards number their threads.
            require(
                    value.isString() || value.isNull() || (name.equals("thread") && value.isIntegralNumber()),
                    name + " must be a string.");
        });
        return new ActionBody(json);
    }

    /** Empty if missing. */
    String text(String name) {
        return Json.text(json, name);
    }

    String agent() {
        String agent = Json.text(json, "agent");
        require(
                Fleet.isAgentName(agent),
                "The body needs an agent of 1 to 128 characters, as in {\"agent\": \"helper\"}.");
        return agent;
    }

    String reason(String otherwise) {
        String reason = Json.text(json, "reason").strip();
        require(reason.length() <= LONGEST_REASON, "reason holds at most " + LONGEST_REASON + " characters.");
        return reason.isEmpty() ? otherwise : reason;
    }

    /** Null if the field is missing. */
    @Nullable
    Duration length(String name) {
        String text = text(name);
        Duration length = text.isEmpty() ? null : ApiException.parsing(422, name + " is ", () -> Durations.parse(text));
        require(length == null || !length.isZero(), name + " is zero. Try 10m, or leave it out.");
        return length;
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new ApiException(422, otherwise);
        }
    }
}
