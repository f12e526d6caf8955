/**
 * A whole pool on loopback, for watching: a Redis, the practice board and real worker processes. It leaves no
 * process or file behind, whether it ends, fails, or gets Ctrl-C or SIGTERM. Only SIGKILL keeps it from tidying up.
 */
@NullMarked
package io.boardpool.worker.demo;

import org.jspecify.annotations.NullMarked;
