package io.boardpool.coordinator.membership;

import java.time.Duration;

/**
 * A worker as it introduces itself.
 *
 * @param board the board's URL, which all workers of a pool must share
 * @param waitOnColdStart whether an empty Redis counts as one that lost data
 */
public record Member(String id, String version, String board, Duration lease, boolean waitOnColdStart) {}
