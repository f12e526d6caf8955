/**
 * A stand-in for the board, in both generations, that keeps its own count of what reaches it. It shares
 * no code with the pool, so a mistake in one cannot hide the same mistake in the other. It follows the
 * real board's limits, reads and writes, but not its wording or its less common routes.
 */
@NullMarked
package io.boardpool.local.practice;

import org.jspecify.annotations.NullMarked;
