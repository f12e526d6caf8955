package io.boardpool.worker.api;

import java.net.InetSocketAddress;
import java.time.Duration;

/**
 * Where the worker listens, and who may call it.
 *
 * @param anyPort whether a later port will do if this one is taken, as it is for a second worker on a machine
 * @param token empty if there is none
 * @param maxWait how long a request through the proxy may wait to be sent
 */
public record HttpSettings(
        InetSocketAddress address, boolean anyPort, String token, Anonymous anonymous, Duration maxWait) {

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
