package io.boardpool.coordinator.membership;

import java.time.Duration;

/**
 * What a worker declares when it joins.
 *
 * @param board the board's URL, which all workers of a pool must share
 * @param waitOnColdStart whether an empty Redis counts as one that lost data
 * @param durable whether Redis is said to lose no write that it acknowledged
 */
public record WorkerIdentity(
        String id, String version, String board, Duration lease, boolean waitOnColdStart, boolean durable) {}
