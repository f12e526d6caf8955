package io.boardpool.local.redis;

import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;

/**
 * One process's claim on the embedded Redis: a named connection, which ends with the process however that dies.
 *
 * <p>Redis cannot count its clients and shut down in one step. So a member that joins or leaves first sets its name,
 * and then lists the clients. Either the leaving one sees the joining one and keeps the server running, or the joining
 * one sees the leaving one and waits to learn whether the server survives.
 *
 * @param directory where the server keeps its data, which is up to the process that started it
 */
record UsageClaim(RespConnection connection, Path directory) {
    /** The server's {@code syslog-ident}. Unlike a key, that setting cannot be flushed, changed or copied with data. */
    static final String IDENTITY = "boardpool-embedded";

    private static final String MEMBER = "boardpool-member";
    private static final String LEAVING = "boardpool-leaving";
    private static final Duration LEAVE_LIMIT = Duration.ofSeconds(10);

    /**
     * Joins the server on the port.
     *
     * @throws IOException if none is ready there, which may be temporary
     * @throws NoRedisException if something else has the port
     */
    static UsageClaim join(int port) throws IOException {
        RespConnection connection = new RespConnection(port);
        try {
            if (!isOurs(connection)) {
                throw new NoRedisException("Port " + port + " is taken by something that does not answer as boardpool's"
                        + " embedded Redis. Free the port, or pass --redis with the URI of a Redis to use.");
            }
            connection.call("CLIENT SETNAME " + MEMBER);
            RetryTimer retries = new RetryTimer(LEAVE_LIMIT);
            while (hasClient(connection, LEAVING) && retries.pause()) {
                // If the leaving member shuts the server down, the next call throws.
            }
            if (!connection.isReady()) {
                throw new IOException("Redis is still loading its data");
            }
            return new UsageClaim(connection, Path.of(connection.setting("dir")));
        } catch (IOException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    private static boolean isOurs(RespConnection connection) throws IOException {
        try {
            return connection.setting("syslog-ident").equals(IDENTITY);
        } catch (ProtocolException | SocketTimeoutException e) {
            return false;
        }
    }

    boolean isAlive() {
        return connection.isOpen();
    }

    /** Gives up the claim. If it was the last one, returns once the server has saved its data and hung up. */
    void leave() throws IOException {
        try (connection) {
            connection.call("CLIENT SETNAME " + LEAVING);
            if (!hasClient(connection, MEMBER)) {
                // Only a shutdown that failed has a reply.
                throw new IOException(connection.call("SHUTDOWN"));
            }
        } catch (EOFException | SocketException expected) {
            // Our shutdown, or that of a member who left at the same moment.
        }
    }

    private static boolean hasClient(RespConnection connection, String name) throws IOException {
        return connection.call("CLIENT LIST").contains(" name=" + name + " ");
    }
}
