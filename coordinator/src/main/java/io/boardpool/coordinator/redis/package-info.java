/**
 * The connection, the keys and the scripts. A call ends within a few seconds, in a result or in {@link
 * io.boardpool.coordinator.redis.RedisUnavailableException}. After that exception the call may still have
 * taken effect, so every script is safe to repeat.
 */
@NullMarked
package io.boardpool.coordinator.redis;

import org.jspecify.annotations.NullMarked;
