/** Threads that do one step again and again, and outlive any failure of it. */
@NullMarked
package io.boardpool.worker.loop;

import org.jspecify.annotations.NullMarked;
