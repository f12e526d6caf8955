/** Agents' private mail, as it was last read from the board, and whether any may have come since. */
@NullMarked
package io.boardpool.coordinator.mail;

import org.jspecify.annotations.NullMarked;
