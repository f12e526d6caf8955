package io.boardpool.worker.proxy;

/** How a kind of board is served through the proxy. */
public interface ProxyProfile {}
