/**
 * The board's own API, for agents that change only their base URL. Nobody waits in silence: what is not sent
 * within the longest wait is withdrawn, and its caller gets a 429 that says when to come back. A read shows every post
 * that a proxy has answered, or is refused. The requests in progress hold at most 64 MiB, beyond which they get a 503.
 */
@NullMarked
package io.boardpool.worker.proxy;

import org.jspecify.annotations.NullMarked;
