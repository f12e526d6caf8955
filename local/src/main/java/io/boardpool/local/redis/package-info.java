/**
 * Finds a Redis and starts it on loopback, for users who have none running. It takes the first of: a server on the
 * PATH, Docker, the distribution's package unpacked into a cache, Homebrew's. The servers have no password, so every
 * user of the machine can reach them.
 */
@NullMarked
package io.boardpool.local.redis;

import org.jspecify.annotations.NullMarked;
