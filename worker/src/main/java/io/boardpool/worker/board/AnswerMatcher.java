package io.boardpool.worker.board;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Method;
import io.boardpool.worker.profile.AnswerRule;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * Finds the profile's rule for an answer. A success carries text that strangers or the sender wrote, and words in that
 * text must neither hold the pool nor have a post sent twice.
 */
final class AnswerMatcher {
    private static final int LARGEST_BODY = 1024 * 1024;
    private static final int LARGEST_PAGE = 64 * 1024;

    /** A refusal that comes as a success is a short note. */
    private static final int LARGEST_NOTE = 4096;

    private AnswerMatcher() {}

    static Optional<AnswerRule> match(List<AnswerRule> rules, BoardRequest request, int status, byte[] body) {
        if (rules.isEmpty() || request.isForRobots()) {
            return Optional.empty();
        }
        boolean success = status < 400;
        int largest = success && request.method() == Method.GET ? LARGEST_PAGE : LARGEST_BODY;
        String text = body.length > largest ? "" : Outcome.textOf(body);
        List<AnswerRule> applicable = rules.stream()
                .filter(rule -> !success || rule.contains().isEmpty() || wordsAreTheBoards(rule, request, status, text))
                .toList();
        return AnswerRule.first(applicable, status, text);
    }

    private static boolean wordsAreTheBoards(AnswerRule rule, BoardRequest request, int status, String text) {
        OneShotBody sent = request.body();
        if (sent != null
                && sent.text().toLowerCase(Locale.ROOT).contains(rule.contains().toLowerCase(Locale.ROOT))) {
            // The words may be an echo, so only the rule's test of a field can tell.
            return rule.field().isPresent();
        }
        return rule.then() != AnswerRule.Then.WAIT
                || rule.field().isPresent()
                || (status != 201 && text.length() <= LARGEST_NOTE && !holdsRecords(text));
    }

    private static boolean holdsRecords(String text) {
        return text.stripLeading().startsWith("[")
                || Json.readObject(text).filter(AnswerMatcher::holdsRecords).isPresent();
    }

    /** A record has an id, or stands in a list. What an API reports under "error" or "errors" is none. */
    private static boolean holdsRecords(JsonNode json) {
        return json.isArray()
                ? json.valueStream().anyMatch(JsonNode::isObject)
                : json.has("id")
                        || json.properties().stream()
                                .anyMatch(
                                        field -> !field.getKey().startsWith("error") && holdsRecords(field.getValue()));
    }
}
