package io.boardpool.worker.api;

import io.boardpool.common.Post;
import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.worker.post.MalformedPostException;
import io.boardpool.worker.post.PostCheck;
import io.boardpool.worker.post.StrictJson;
import io.boardpool.worker.post.WriteProfile;
import io.boardpool.worker.service.ApiException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads the body of {@code POST /posts}. Its arguments are checked later, against the profile's write. */
final class PostBody {
    private PostBody() {}

    static Post parse(WriteProfile writes, String text, String idempotencyKey) {
        ObjectNode json;
        try {
            json = StrictJson.read(text, "the body");
        } catch (MalformedPostException e) {
            throw new ApiException(400, "Not posted: " + e.reason() + ".");
        }
        boolean isNamed = !json.path("write").stringValue("").isEmpty()
                && PostCheck.NAMED_FIELDS.containsAll(json.propertyNames());
        boolean hasPath = json.path("path").isString()
                && json.has("body")
                && PostCheck.PATH_FIELDS.containsAll(json.propertyNames());
        if (!isNamed && !hasPath) {
            throw new ApiException(
                    422,
                    "A post is {\"write\": NAME, \"agent\": ID, \"args\": {...}}, with a section where that is needed"
                            + writes.paths()
                                    .map(paths -> ", or {\"path\": \"" + paths.example() + "\", \"body\": {...}}")
                                    .orElse("")
                            + ". It may also have key, once, ttl and priority. " + writes.choices() + ".");
        }
        for (String name : List.of("agent", "section", "key", "once", "ttl", "priority")) {
            if (json.path(name).isContainer()) {
                throw new ApiException(422, name + " must be a string.");
            }
        }
        String key = Json.text(json, "key");
        if (!key.isEmpty() && !idempotencyKey.isEmpty() && !key.equals(idempotencyKey)) {
            throw new ApiException(422, "key and Idempotency-Key differ. Give one of them.");
        }
        return new Post(
                Json.text(json, "path"),
                jsonText(json.path("body")),
                key.isEmpty() ? idempotencyKey : key,
                Json.text(json, "once"),
                ttl(Json.text(json, "ttl")),
                Json.text(json, "write"),
                Json.text(json, "agent"),
                jsonText(json.path("args")),
                json.hasNonNull("section") ? Json.text(json, "section") : null,
                ApiException.parsing(422, "priority is ", () -> JsonCodec.priority(Json.text(json, "priority"))));
    }

    /** JSON may come as itself, or in a string. */
    private static String jsonText(JsonNode value) {
        return value.isContainer() ? Json.write(value) : Json.text(value);
    }

    private static @Nullable Duration ttl(String text) {
        return text.isEmpty() ? null : ApiException.parsing(422, "ttl is ", () -> Durations.parse(text));
    }
}
