/**
 * The one way to the board. Each request on the wire spends one permit, before that permit's deadline, and
 * the wait in a refusal's headers is recorded before its body is read. Traffic from other
 * programs is beyond its reach.
 */
@NullMarked
package io.boardpool.worker.board;

import org.jspecify.annotations.NullMarked;
