package io.boardpool.coordinator.outbox;

import io.boardpool.coordinator.budget.Token;

/**
 * One claimed try at sending a post.
 *
 * @param secret the agent's secret, or empty
 * @param handedOff whether it came with a {@link Handoff}
 */
public record Attempt(
        String id,
        int number,
        Token token,
        String agent,
        String path,
        String body,
        String key,
        String secret,
        boolean handedOff) {

    /** Leaves the secret and the body out. */
    @Override
    public String toString() {
        return "post " + id + ", attempt " + number;
    }
}
