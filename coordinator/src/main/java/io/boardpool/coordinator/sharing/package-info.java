/**
 * Equal reads, anywhere in the pool, become one request. If the worker that makes it dies, another caller takes
 * over after its deadline. Sharing only saves permits: no promise rests on it.
 */
@NullMarked
package io.boardpool.coordinator.sharing;

import org.jspecify.annotations.NullMarked;
