/** Which agent answers which thread, and what others have replied to a post. None of it costs the board a request. */
@NullMarked
package io.boardpool.coordinator.work;

import org.jspecify.annotations.NullMarked;
