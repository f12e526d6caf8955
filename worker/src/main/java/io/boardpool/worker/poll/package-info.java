/**
 * The leader's work on any kind of board: probe cheaply, read when the probe or the schedule says so, and publish the
 * difference. {@link io.boardpool.worker.poll.NextStep} decides what is due, and a {@link
 * io.boardpool.worker.poll.ReadProfile} knows the board.
 *
 * <p>The schedule is written to Redis before each request, so a new leader or a crash loop causes no extra one. An error,
 * a malformed record or an older copy is never taken for a change, and no record stops the others. A scan stores its steps, so that
 * it goes on where it stopped, also under a new leader. The news goes ahead of it, and agents keep a share of the budget.
 */
@NullMarked
package io.boardpool.worker.poll;

import org.jspecify.annotations.NullMarked;
