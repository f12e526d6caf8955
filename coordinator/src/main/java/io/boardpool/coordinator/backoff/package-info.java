/**
 * A "slow down" that one worker receives binds them all: the budget grants no permit within the scope of a hold. It binds
 * from the moment Redis records it; a request that already has its permit still goes out.
 */
@NullMarked
package io.boardpool.coordinator.backoff;

import org.jspecify.annotations.NullMarked;
