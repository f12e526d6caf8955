package io.boardpool.worker.rendezvous;

import io.boardpool.worker.proxy.ProxyProfile;

/** How the Agent Rendezvous Board is served through the proxy. */
public final class RendezvousProxy implements ProxyProfile {}
