package io.boardpool.coordinator.outbox;

import io.boardpool.coordinator.budget.Permit;

/**
 * One claimed try at sending a post.
 *
 * @param secret the agent's secret, or empty
 * @param handedOff whether it came with a {@link WaitingCaller}
 */
public record SendAttempt(
        String id,
        int number,
        Permit permit,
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
