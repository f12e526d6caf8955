/**
 * Checks, sends and reads back posts. A post is sent again only when it is known not to be on the board: it was
 * never written, the board said 429, or a complete read, begun a window after its deadline, does not show it
 * where it would have to. The one exception is a write whose profile says that the board recognises its key.
 */
@NullMarked
package io.boardpool.worker.post;

import org.jspecify.annotations.NullMarked;
