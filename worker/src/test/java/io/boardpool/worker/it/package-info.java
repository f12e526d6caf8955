/**
 * Tests of whole workers: under faults, as they are deployed, and as operators use them. Every server is the test's own,
 * on loopback. Faults come from outside, as signals or through a relay, so the product has no hook for them.
 *
 * <p>A class named {@code *IT} starts processes of the jar or waits out real timeouts, and runs only with {@code
 * ./boardpool test --all}.
 */
@NullMarked
package io.boardpool.worker.it;

import org.jspecify.annotations.NullMarked;
