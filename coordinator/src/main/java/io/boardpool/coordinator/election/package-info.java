/**
 * Picks the worker that polls. Losing the lock is silent, and a frozen JVM wakes up believing that it still
 * leads, so Redis checks the {@link io.boardpool.coordinator.election.Term} in every leader-only script. A
 * request that already has its permit cannot be recalled; what it finds is not published.
 */
@NullMarked
package io.boardpool.coordinator.election;

import org.jspecify.annotations.NullMarked;
