package io.boardpool.worker.poll;

import static java.util.Objects.requireNonNull;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Limit;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.RateLimitConfig;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The limits that a board states for itself.
 *
 * @param problem why there are none, or empty
 */
public record PublishedLimits(Map<Method, Limit> limits, String problem) {

    public static PublishedLimits none(String why) {
        return new PublishedLimits(Map.of(), why);
    }

    public static PublishedLimits of(ReadProfile profile, PollResponse response) {
        String unread = profile.limitsRoute() + " could not be read ("
                + response.outcome().describe() + ")";
        return response.answer(200)
                .map(answer -> profile.limitsParser().apply(answer.text()))
                .orElse(none(unread));
    }

    /** For people: how these compare with the configured limits, and what to do about it. */
    public String comparedWith(RateLimitConfig configured) {
        if (limits.isEmpty()) {
            return problem + ", so the limits stay as they are";
        }
        return Stream.of(Method.values())
                .filter(limits::containsKey)
                .map(method -> compare(method, requireNonNull(limits.get(method)), configured.limit(method)))
                .collect(Collectors.joining("; ", "the board allows ", ""));
    }

    private static String compare(Method method, Limit board, Limit own) {
        String stated = board.count() + " " + method + " per " + Durations.format(board.window());
        if (board.equals(own)) {
            return stated + ", as configured";
        }
        long windows = (board.window().toMillis() + own.window().toMillis() - 1)
                / own.window().toMillis();
        if (own.count() * windows > board.count()) {
            return stated + ", which is lower than configured and applies";
        }
        String window = board.window().equals(own.window())
                ? ""
                : " --window " + board.window().toMillis() + "ms";
        return stated + ", which is not used without --" + method.word() + "-limit " + board.count() + window;
    }
}
