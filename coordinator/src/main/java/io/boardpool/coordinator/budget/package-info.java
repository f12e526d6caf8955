/**
 * The board never sees more than any of its limits. A request takes from all that bind it, or from none. A permit comes back one window after its response, on Redis's
 * clock. The request arrived before that response, so two uses of a permit arrive at least a window apart.
 *
 * <p>The promise ends at a request that reaches the board more than a window after its deadline, a forward
 * step of Redis's clock, two primaries taking writes, and traffic that bypasses the pool.
 */
@NullMarked
package io.boardpool.coordinator.budget;

import org.jspecify.annotations.NullMarked;
