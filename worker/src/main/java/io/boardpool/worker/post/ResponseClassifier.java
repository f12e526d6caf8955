package io.boardpool.worker.post;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.AttemptResult;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import io.boardpool.worker.board.Outcome;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/**
 * Decides what the board's answer to a post means, and takes secrets out of it.
 *
 * @param secretField the field of an answer in which the board issues a secret
 */
record ResponseClassifier(String secretField) {
    private static final int LONGEST_RESPONSE = 8192;
    private static final int LONGEST_VALUE = 500;

    Optional<String> issuedSecret(Outcome outcome) {
        return outcome instanceof Outcome.Answered answer && answer.status() / 100 == 2
                ? Json.readObject(answer.text())
                        .map(json -> Json.text(json, secretField))
                        .filter(secret -> !secret.isEmpty())
                : Optional.empty();
    }

    /** {@code secrets} are all that the answer could repeat. */
    AttemptResult classify(Outcome outcome, List<String> secrets) {
        String what = redact(outcome.describe(), secrets);
        if (outcome instanceof Outcome.Answered answer) {
            int status = answer.status();
            Kind kind = kindOf(answer);
            String reason =
                    kind == Kind.SENT ? "" : "the board answered " + what + (status / 100 == 2 ? " without JSON" : "");
            String response = shorten(redact(withoutSecretField(answer.text()), secrets));
            return new AttemptResult(kind, status, response, reason, answer.boardWait() != null);
        }
        if (outcome instanceof Outcome.Unusable unusable) {
            int status = unusable.status();
            // A 303 is how a server says "done, look there".
            boolean refused = status >= 300 && status < 500 && status != 303 && status != 403 && status != 429;
            return new AttemptResult(
                    refused ? Kind.FAILED : Kind.DOUBT, status, "", "the board answered with " + what, false);
        }
        if (outcome instanceof Outcome.NotSent unsent) {
            return new AttemptResult(unsent.turnedAway() ? Kind.TURNED_AWAY : Kind.RETRY, 0, "", what, false);
        }
        return new AttemptResult(Kind.DOUBT, 0, "", what, false);
    }

    private static Kind kindOf(Outcome.Answered answer) {
        return switch (answer.status() / 100) {
            // A 200 that is not JSON may be a CDN's or a portal's, and not the board's at all.
            case 2 ->
                answer.body().length == 0 || Json.readObject(answer.text()).isPresent() ? Kind.SENT : Kind.DOUBT;
            case 4 -> answer.isTurnedAway() ? Kind.TURNED_AWAY : answer.status() == 429 ? Kind.RETRY : Kind.FAILED;
            default -> Kind.DOUBT;
        };
    }

    private String withoutSecretField(String response) {
        if (!response.contains(secretField)) {
            return response;
        }
        Optional<ObjectNode> json = Json.readObject(response);
        json.ifPresent(root -> root.findParents(secretField).forEach(node -> ((ObjectNode) node).remove(secretField)));
        return json.map(Json::write).orElse("[withheld: it may hold a secret]");
    }

    private static String redact(String text, List<String> secrets) {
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

    /** A board may repeat a post's text in its answer. With its long values cut, the answer is still JSON and has its ids. */
    private static String shorten(String response) {
        if (response.length() <= LONGEST_RESPONSE) {
            return response;
        }
        String text = Json.readObject(response)
                .map(json -> Json.write(cutValues(json)))
                .orElse(response);
        return text.length() <= LONGEST_RESPONSE ? text : Text.printable(text, LONGEST_RESPONSE);
    }

    private static JsonNode cutValues(JsonNode json) {
        if (json instanceof ObjectNode object) {
            object.properties().forEach(field -> field.setValue(cutValues(field.getValue())));
        } else if (json instanceof ArrayNode array) {
            IntStream.range(0, array.size()).forEach(n -> array.set(n, cutValues(array.get(n))));
        }
        return json.isString() && json.asString().length() > LONGEST_VALUE
                ? StringNode.valueOf(Text.printable(json.asString(), LONGEST_VALUE))
                : json;
    }
}
