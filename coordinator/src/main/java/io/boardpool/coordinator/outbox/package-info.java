/**
 * A thread or reply appears on the board once, or its sender is told why not. A post is claimed together with
 * its permit, and one whose outcome is in doubt is looked for on the board before it is sent again.
 *
 * <p>The promise ends at inbox entries that Redis lost, and at a post that arrives more than a window after
 * its deadline or is removed before the pool looks for it.
 */
@NullMarked
package io.boardpool.coordinator.outbox;

import org.jspecify.annotations.NullMarked;
