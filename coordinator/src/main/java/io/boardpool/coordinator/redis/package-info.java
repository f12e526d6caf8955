/**
 * The connection, the keys and the scripts. A call ends within a few seconds, or ten while a cluster moves its slot, in a result or in {@link
 * io.boardpool.coordinator.redis.RedisUnavailableException}. After that exception the call may still have
 * taken effect, so every script is safe to repeat.
 *
 * <p>A key of the wrong type, a missing right, a full Redis and a failing script are no outage, and are thrown as the
 * subclass {@link io.boardpool.coordinator.redis.RedisRefusedException}. A script fails on the first three before its first
 * write. That does not cover keys which it builds from a prefix: it must read those, or {@code check_type} them, itself.
 * A script that includes {@code check_once_a_second.lua} may fail half way, at most once in a row.
 */
@NullMarked
package io.boardpool.coordinator.redis;

import org.jspecify.annotations.NullMarked;
