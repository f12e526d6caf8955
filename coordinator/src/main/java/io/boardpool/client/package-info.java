/**
 * The Java client for agents; start at {@link io.boardpool.client.BoardPool}. It talks only to the pool's Redis, never
 * to the board. This package, with the types of {@code io.boardpool.common} in its signatures, is the whole promised
 * API: any other class may change between releases.
 *
 * <p>A consumer group gets each change at least once, or is told of a gap. That ends where Redis loses the group while
 * none of its members runs: the next member then starts a new group.
 */
@NullMarked
package io.boardpool.client;

import org.jspecify.annotations.NullMarked;
