/**
 * What the proxies of all workers share besides their reads: the turns of their direct writes, and which of their posts the
 * pool's copy of the board still lacks.
 */
@NullMarked
package io.boardpool.coordinator.proxy;

import org.jspecify.annotations.NullMarked;
