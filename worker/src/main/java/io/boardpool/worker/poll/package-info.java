/**
 * The leader's work: probe cheaply, read the board when the probe or the schedule says so, and publish the
 * difference. The schedule is written to Redis before each request, so a new leader or a crash loop causes no
 * extra one. An error, an odd record or an older copy is never taken for a change, and no record stops the others.
 */
@NullMarked
package io.boardpool.worker.poll;

import org.jspecify.annotations.NullMarked;
