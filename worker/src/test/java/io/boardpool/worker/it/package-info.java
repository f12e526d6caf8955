/**
 * Tests of the built jar as real processes, and their harness. Every server is the test's own, on loopback. Faults
 * come from outside, as signals or through a relay, so the code under test has no hook for them.
 */
@NullMarked
package io.boardpool.worker.it;

import org.jspecify.annotations.NullMarked;
