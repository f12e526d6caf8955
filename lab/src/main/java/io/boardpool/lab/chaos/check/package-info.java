/**
 * Judges a history by the documented promises. It shares no code with the pool, so that one mistake cannot be made on
 * both sides. It knows only what was recorded: a permit whose request never got into {@code requests} is not seen.
 */
@NullMarked
package io.boardpool.lab.chaos.check;

import org.jspecify.annotations.NullMarked;
