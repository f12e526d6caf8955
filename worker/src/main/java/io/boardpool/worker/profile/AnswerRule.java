package io.boardpool.worker.profile;

import io.boardpool.common.internal.Json;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * What an answer means beyond its status. All parts of the condition that are given must hold.
 *
 * @param statuses empty for any
 * @param contains words that the body has, in any case; or empty
 * @param atLeast for {@link Then#WAIT}; zero if none is given
 */
public record AnswerRule(
        Set<Integer> statuses, String contains, Optional<Condition> field, Then then, Duration atLeast) {
    public enum Then {
        /** The board did not act, and asks for a pause. */
        WAIT,
        /** The board refused it, and would again. */
        FAIL,
        /** The board took it, but does not show it yet. */
        PENDING
    }

    /** The first of the rules that an answer meets. */
    public static Optional<AnswerRule> first(List<AnswerRule> rules, int status, String body) {
        return rules.stream().filter(rule -> rule.isMetBy(status, body)).findFirst();
    }

    private boolean isMetBy(int status, String body) {
        return (statuses.isEmpty() || statuses.contains(status))
                && (contains.isEmpty() || body.toLowerCase(Locale.ROOT).contains(contains.toLowerCase(Locale.ROOT)))
                && field.map(test -> holdsIn(test, body)).orElse(true);
    }

    /** Some APIs report their errors as a list. A rule about a named field says nothing of a list, such as a page. */
    private static boolean holdsIn(Condition test, String body) {
        JsonNode json = Json.readOrMissing(body);
        return (json.isObject() || (json.isArray() && test.at().mayMatchElement())) && test.holdsIn(json);
    }
}
