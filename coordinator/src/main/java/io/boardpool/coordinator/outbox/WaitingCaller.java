package io.boardpool.coordinator.outbox;

import java.time.Duration;

/**
 * A caller that waits for the board's own answer to its post. It is stored in the expiring key {@code handoff:ID}.
 *
 * @param secret the caller's own, which is used instead of the one that the pool holds; or empty
 * @param sendWithin after this the post is withdrawn, even if the worker that took the call has died
 */
public record WaitingCaller(String secret, Duration sendWithin) {
    /** Leaves the secret out. */
    @Override
    public String toString() {
        return "a waiting caller";
    }
}
