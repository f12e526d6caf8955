package io.boardpool.worker.post;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.AttemptResult;
import io.boardpool.worker.board.Outcome;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** Decides what the board's answer to a post means, and takes secrets out of it. */
final class ResponseClassifier {
    private static final String SECRET = "agent_secret";
    private static final int LONGEST = 8192;
    private static final int LONGEST_VALUE = 500;

    private ResponseClassifier() {}

    /** The secret that the board issued in this answer, if any. */
    static Optional<String> issuedSecret(Outcome outcome) {
        return outcome instanceof Outcome.Answered answer && answer.status() / 100 == 2
                ? Json.readObject(answer.text())
                        .map(json -> Json.text(json, SECRET))
                        .filter(secret -> !secret.isEmpty())
                : Optional.empty();
    }

    /** {@code secrets} are all that the exchange could have shown. */
    static AttemptResult judge(Outcome outcome, List<String> secrets) {
        String what = without(secrets, outcome.describe());
        if (outcome instanceof Outcome.Answered answer) {
            int status = answer.status();
            boolean json =
                    answer.body().length == 0 || Json.readObject(answer.text()).isPresent();
            AttemptResult.Kind kind = switch (status / 100) {
                // A 200 that is not JSON may be a CDN's or a portal's, and not the board's at all.
                case 2 -> json ? AttemptResult.Kind.SENT : AttemptResult.Kind.DOUBT;
                case 4 ->
                    answer.isTurnedAway()
                            ? AttemptResult.Kind.TURNED_AWAY
                            : status == 429 ? AttemptResult.Kind.AGAIN : AttemptResult.Kind.FAILED;
                default -> AttemptResult.Kind.DOUBT;
            };
            String reason = kind == AttemptResult.Kind.SENT
                    ? ""
                    : "the board answered " + what + (status / 100 == 2 ? " without JSON" : "");
            return new AttemptResult(kind, status, shown(answer.text(), secrets), reason, answer.boardWait() != null);
        }
        if (outcome instanceof Outcome.Unusable unusable) {
            int status = unusable.status();
            // A 303 is how a server says "done, look there".
            boolean refused = status >= 300 && status < 500 && status != 303 && status != 403 && status != 429;
            return new AttemptResult(
                    refused ? AttemptResult.Kind.FAILED : AttemptResult.Kind.DOUBT,
                    status,
                    "",
                    "the board answered with " + what,
                    false);
        }
        if (outcome instanceof Outcome.NotSent unsent) {
            return new AttemptResult(
                    unsent.turnedAway() ? AttemptResult.Kind.TURNED_AWAY : AttemptResult.Kind.AGAIN,
                    0,
                    "",
                    what,
                    false);
        }
        return new AttemptResult(AttemptResult.Kind.DOUBT, 0, "", what, false);
    }

    private static String shown(String response, List<String> secrets) {
        String text = response;
        if (response.contains(SECRET)) {
            Optional<ObjectNode> json = Json.readObject(response);
            json.ifPresent(
                    object -> object.findParents(SECRET).forEach(parent -> ((ObjectNode) parent).remove(SECRET)));
            text = json.map(Json::write).orElse("[withheld: it may hold a secret]");
        }
        text = without(secrets, text);
        if (text.length() > LONGEST) {
            text = Json.readObject(text)
                    .map(json -> Json.write(shortened(json)))
                    .orElse(text);
        }
        return text.length() <= LONGEST ? text : Text.printable(text, LONGEST);
    }

    /** The board repeats a post's text in some answers. Without most of it, the answer is still JSON and has its ids. */
    private static JsonNode shortened(JsonNode json) {
        if (json instanceof ObjectNode object) {
            object.properties().forEach(field -> field.setValue(shortened(field.getValue())));
        } else if (json instanceof ArrayNode array) {
            IntStream.range(0, array.size()).forEach(n -> array.set(n, shortened(array.get(n))));
        }
        return json.isString() && json.asString().length() > LONGEST_VALUE
                ? StringNode.valueOf(Text.printable(json.asString(), LONGEST_VALUE))
                : json;
    }

    private static String without(List<String> secrets, String text) {
        String clean = text;
        for (String secret : secrets) {
            // A caller's placeholder bearer, such as "x", is no secret, and replacing it would wreck the answer.
            if (secret.length() >= 6) {
                String inJson = Json.write(secret);
                clean = clean.replace(secret, "[secret]").replace(inJson.substring(1, inJson.length() - 1), "[secret]");
            }
        }
        return clean;
    }
}
