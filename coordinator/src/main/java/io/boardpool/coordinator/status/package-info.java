/** One view of the pool, read at one moment, that every interface shows. */
@NullMarked
package io.boardpool.coordinator.status;

import org.jspecify.annotations.NullMarked;
