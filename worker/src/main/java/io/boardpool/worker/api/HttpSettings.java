package io.boardpool.worker.api;

import java.net.InetSocketAddress;

/**
 * Where the worker listens.
 *
 * @param anyPort whether a later port will do if this one is taken, as it is for a second worker on a machine
 */
public record HttpSettings(InetSocketAddress address, boolean anyPort) {}
