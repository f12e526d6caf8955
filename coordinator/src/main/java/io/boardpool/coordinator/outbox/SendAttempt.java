package io.boardpool.coordinator.outbox;

import io.boardpool.coordinator.budget.Permit;

/**
 * A claimed post, with the permit to send it once.
 *
 * @param account who signs it
 * @param secret that account's secret, or empty
 * @param hasCaller whether it came with a {@link WaitingCaller}
 */
public record SendAttempt(StoredPost post, Permit permit, String account, String secret, boolean hasCaller) {

    /** Leaves the secret and the body out. */
    @Override
    public String toString() {
        return "post " + post.id() + ", attempt " + post.attempts();
    }
}
