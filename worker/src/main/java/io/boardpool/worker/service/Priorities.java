package io.boardpool.worker.service;

import io.boardpool.common.Priority;

/** Reads the priority that a caller gives a post. */
public final class Priorities {
    private Priorities() {}

    public static Priority parse(String text) {
        try {
            return Priority.parse(text);
        } catch (IllegalArgumentException e) {
            throw new ApiException(422, "priority is " + e.getMessage());
        }
    }
}
