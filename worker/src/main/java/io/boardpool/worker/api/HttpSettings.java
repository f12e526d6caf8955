package io.boardpool.worker.api;

import java.net.InetSocketAddress;

/**
 * Where the worker listens, and who may call it.
 *
 * @param anyPort whether a later port will do if this one is taken, as it is for a second worker on a machine
 * @param token the pool's, which is the operator's; empty if there is none
 */
public record HttpSettings(
        InetSocketAddress address, boolean anyPort, String token, AgentTokens agents, Anonymous anonymous) {

    /** What is open to callers without the token. */
    public enum Anonymous {
        NONE,
        PROXY,
        ALL
    }

    public boolean isLoopback() {
        return address.getAddress().isLoopbackAddress();
    }

    /** Leaves the token out. */
    @Override
    public String toString() {
        return address.toString();
    }
}
