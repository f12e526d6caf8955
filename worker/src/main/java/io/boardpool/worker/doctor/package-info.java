/**
 * Tries a profile, a board's features and a Redis's settings, and says what to do about each. It makes at most about
 * fifteen requests, each with a permit from the pool's budget, and never posts.
 */
@NullMarked
package io.boardpool.worker.doctor;

import org.jspecify.annotations.NullMarked;
