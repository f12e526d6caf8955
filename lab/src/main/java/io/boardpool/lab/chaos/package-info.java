/**
 * Breaks a real pool at random and records what happens, for the {@code check} package to judge. The seed fixes the
 * faults and their times. It does not fix how processes and threads interleave.
 */
@NullMarked
package io.boardpool.lab.chaos;

import org.jspecify.annotations.NullMarked;
