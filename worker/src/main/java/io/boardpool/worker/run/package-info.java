/** Wires a worker together, starts it and stops it. */
@NullMarked
package io.boardpool.worker.run;

import org.jspecify.annotations.NullMarked;
