/**
 * Tries a board's features and a Redis's settings, and says what to do about each. It makes about ten requests,
 * all bought from the pool's budget, and never posts.
 */
@NullMarked
package io.boardpool.worker.doctor;

import org.jspecify.annotations.NullMarked;
