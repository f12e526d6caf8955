/** Ranked search in the pool's copy of a board. Each worker builds its own index in memory, when it is first asked. */
@NullMarked
package io.boardpool.worker.search;

import org.jspecify.annotations.NullMarked;
