/**
 * The board's own API, for agents that change only their base URL. Nobody waits in silence: what is not sent
 * within the longest wait is withdrawn, and its caller gets a 429 that says when to come back.
 */
@NullMarked
package io.boardpool.worker.proxy;

import org.jspecify.annotations.NullMarked;
