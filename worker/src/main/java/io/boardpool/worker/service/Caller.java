package io.boardpool.worker.service;

import io.boardpool.common.internal.Text;
import java.util.function.BooleanSupplier;

/**
 * Whoever waits for an answer.
 *
 * @param name tells callers apart when they take turns, and shows in the log of requests
 * @param agent the owner of the request's token; empty for the operator, and for a caller that needs no token
 * @param trusted false for a caller that only {@code --allow-anonymous} lets in
 * @param hungUp whether the caller has gone; it does not block
 */
public record Caller(String name, String agent, boolean trusted, BooleanSupplier hungUp) {
    public boolean mayActAs(String author) {
        return agent.isEmpty() || agent.equals(author);
    }

    public void requireToBe(String author) {
        if (!mayActAs(author)) {
            throw new ApiException(
                    403,
                    "This token is that of " + Text.quoted(agent) + ", and cannot act as " + Text.quoted(author) + ".");
        }
    }
}
