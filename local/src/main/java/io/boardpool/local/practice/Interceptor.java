package io.boardpool.local.practice;

import java.util.function.Supplier;

/** Runs after the limiter and in place of the board, so that a test can make the board misbehave. */
@FunctionalInterface
public interface Interceptor {
    /**
     * Answers a request that the limiter let through. No lock is held, so it may block.
     *
     * @param board performs the request, each time it is called, and gives the board's own answer
     * @throws InterruptedException when the board closes meanwhile
     */
    Answer answer(Arrival arrival, Supplier<Answer> board) throws InterruptedException;
}
