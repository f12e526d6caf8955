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
 * <p>Redis cannot count its clients and shut down in one step. So both sides announce themselves first and look
 * second: either the leaver sees the newcomer and spares the server, or the newcomer sees the leaver and waits to learn
 * whether the server survives.
 */
final class UsageClaim {
    /** The server's {@code syslog-ident}. Unlike a key, that setting cannot be flushed, changed or copied with data. */
    static final String MARK = "boardpool-embedded";

    private static final String MEMBER = "boardpool-member";
    private static final String LEAVING = "boardpool-leaving";
    private static final Duration LEAVE_LIMIT = Duration.ofSeconds(10);

    private final RespConnection wire;
    private final Path directory;

    private UsageClaim(RespConnection wire, Path directory) {
        this.wire = wire;
        this.directory = directory;
    }

    /**
     * Joins the server on the port.
     *
     * @throws IOException if none is ready there, which may pass
     * @throws NoRedisException if something else has the port
     */
    static UsageClaim join(int port) throws IOException {
        RespConnection wire = new RespConnection(port);
        try {
            if (!isOurs(wire)) {
                throw portTaken(port);
            }
            wire.call("CLIENT SETNAME " + MEMBER);
            Deadline deadline = new Deadline(LEAVE_LIMIT);
            boolean waiting = true;
            while (waiting) {
                waiting = hasClient(wire, LEAVING) && deadline.pause();
            }
            if (!wire.isReady()) {
                throw new IOException("Redis is still loading its data");
            }
            return new UsageClaim(wire, Path.of(wire.setting("dir")));
        } catch (IOException | RuntimeException e) {
            wire.close();
            throw e;
        }
    }

    private static boolean isOurs(RespConnection wire) throws IOException {
        try {
            return wire.setting("syslog-ident").equals(MARK);
        } catch (ProtocolException | SocketTimeoutException e) {
            return false;
        }
    }

    static NoRedisException portTaken(int port) {
        return new NoRedisException("Port " + port + " is taken by something that does not answer as boardpool's"
                + " embedded Redis. Free the port, or pass --redis with the URI of a Redis to use.");
    }

    /** Where the server keeps its data, which is up to the process that started it. */
    Path directory() {
        return directory;
    }

    boolean isAlive() {
        return wire.isOpen();
    }

    /** Gives up the claim. If it was the last one, returns once the server has saved its data and hung up. */
    void leave() throws IOException {
        try (wire) {
            wire.call("CLIENT SETNAME " + LEAVING);
            if (!hasClient(wire, MEMBER)) {
                // Only a shutdown that failed has a reply.
                throw new IOException(wire.call("SHUTDOWN"));
            }
        } catch (EOFException | SocketException expected) {
            // Our shutdown, or that of a member who left at the same moment.
        }
    }

    void drop() {
        wire.close();
    }

    private static boolean hasClient(RespConnection wire, String name) throws IOException {
        return wire.call("CLIENT LIST").contains(" name=" + name + " ");
    }
}
