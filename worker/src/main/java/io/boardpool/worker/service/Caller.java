package io.boardpool.worker.service;

import java.util.function.BooleanSupplier;

/**
 * Whoever waits for an answer.
 *
 * @param name tells callers apart when they take turns, and shows in the log of requests
 * @param hungUp whether the caller has gone; it does not block
 */
public record Caller(String name, BooleanSupplier hungUp) {}
