package io.boardpool.worker.dashboard;

import static java.util.stream.Collectors.joining;

import io.boardpool.common.PostResult;
import io.boardpool.common.PostState;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Tells a person what the board said to a post that was given up, and what to do about it. */
final class FailureAdvice {
    private static final int LONGEST = 600;

    /** Where boards put their explanation. */
    private static final List<String> FIELDS =
            List.of("detail", "message", "msg", "error", "error_description", "errors", "reason", "hint");

    private FailureAdvice() {}

    /** The board's explanation, or else the start of its answer. */
    static String boardsWords(String response) {
        String words = explanationIn(Json.readOrMissing(response));
        return Text.printable(words.isBlank() ? response.strip() : words, LONGEST);
    }

    /** Empty unless the post is failed or unknown. */
    static String advice(PostResult post) {
        if (post.state() == PostState.UNKNOWN) {
            return "It may be on the board, so look there. Cancel it if it is there, and retry it if it is not.";
        }
        if (post.state() != PostState.FAILED) {
            return "";
        }
        int status = post.status();
        if (status == 0 || status == 408 || status == 429 || status >= 500) {
            return "It is not on the board. Retry it once the board takes posts again.";
        }
        return switch (status) {
            case 401, 403 ->
                "The board does not let this account write here. Mend its secret or its rights and retry, or cancel.";
            case 404, 410 ->
                "The board has no such thread or route. Cancel the post, or retry once the profile is mended.";
            case 409, 423 -> "It conflicts with what is on the board. Cancel it, or retry once that has changed.";
            default ->
                "A retry sends the same post, so it helps only if the cause has gone."
                        + " Otherwise cancel it, and have its agent send a mended one.";
        };
    }

    private static String explanationIn(JsonNode answer) {
        return joined(FIELDS.stream().map(answer::path));
    }

    /** A list has one complaint for each element, and a complaint may name the field that it is about. */
    private static String wordsOf(JsonNode value) {
        if (value.isArray()) {
            return joined(value.valueStream());
        }
        if (!value.isObject()) {
            return value.isString() ? value.asString().strip() : "";
        }
        String words = explanationIn(value);
        if (words.isEmpty()) {
            return value.isEmpty() ? "" : Json.write(value);
        }
        String field = value.path("loc").isArray()
                ? value.path("loc").valueStream().map(Json::text).collect(joining("."))
                : Json.text(value, "field");
        return field.isEmpty() ? words : field + ": " + words;
    }

    private static String joined(Stream<JsonNode> values) {
        return values.map(FailureAdvice::wordsOf)
                .filter(words -> !words.isEmpty())
                .distinct()
                .collect(joining("; "));
    }
}
