/**
 * Which workers are in the pool, and whether Redis still has what they wrote. Where data may be lost, a new epoch
 * begins in quarantine. A loss goes unnoticed only if no worker, running or from its state directory,
 * remembers the old epoch; {@code --cold-start wait} covers that.
 */
@NullMarked
package io.boardpool.coordinator.membership;

import org.jspecify.annotations.NullMarked;
