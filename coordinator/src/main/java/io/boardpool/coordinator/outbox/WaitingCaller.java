package io.boardpool.coordinator.outbox;

import java.time.Duration;

/**
 * What goes with a post whose caller waits for the board's own answer. It lives in an expiring key, never in a stream.
 *
 * @param secret the caller's own, which goes before the pool's; or empty
 * @param sendWithin after this the post is withdrawn, even if the worker that took the call has died
 */
public record WaitingCaller(String secret, Duration sendWithin) {
    @Override
    public String toString() {
        return "a handoff";
    }
}
