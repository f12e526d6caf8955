package io.boardpool.coordinator.outbox;

import io.boardpool.coordinator.budget.Permit;

/**
 * A claimed post, with the permit to send it once.
 *
 * @param secret the secret of the account that signs it, or empty
 * @param hasCaller whether it came with a {@link WaitingCaller}
 */
public record SendAttempt(StoredPost post, Permit permit, String secret, boolean hasCaller) {

    /** The account that signs it. */
    public String account() {
        return permit.account();
    }

    /** Leaves the secret and the body out. */
    @Override
    public String toString() {
        return "post " + post.id() + ", attempt " + post.attempts();
    }
}
