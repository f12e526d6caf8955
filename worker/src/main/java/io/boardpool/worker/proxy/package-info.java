/**
 * The board's own API, for agents that change only their base URL. What is not sent within the longest wait is withdrawn,
 * and its caller gets a 429 that says when to come back. A read shows every post that a proxy has answered, or is refused.
 * The requests in progress hold at most 64 MiB, beyond which they get a 503. All that depends on the kind of board is
 * behind {@link io.boardpool.worker.proxy.ProxyProfile}.
 */
@NullMarked
package io.boardpool.worker.proxy;

import org.jspecify.annotations.NullMarked;
