/** The command line. A mistake in it ends in one line that says what to change, and exit code 2. */
@NullMarked
package io.boardpool.worker.cli;

import org.jspecify.annotations.NullMarked;
