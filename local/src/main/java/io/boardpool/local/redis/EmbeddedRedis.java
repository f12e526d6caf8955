package io.boardpool.local.redis;

import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The persistent Redis that the workers of one machine share when they are given none. Two servers would be two
 * budgets. Only one can bind the port, and every process joins that one as a member.
 *
 * <p>The server outlives the process that started it, and the last member to close shuts it down. If the last member
 * is killed instead, the server stays for the next to join.
 */
public final class EmbeddedRedis implements AutoCloseable {
    public static final int DEFAULT_PORT = 6397;

    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedRedis.class);
    private static final Duration START_LIMIT = Duration.ofSeconds(60);
    private static final Duration BIND_LIMIT = Duration.ofSeconds(3);
    private static final int MOST_LAUNCHES = 3;
    private static final long REJOIN_MILLIS = 250;
    private static final String LOG_FILE = "redis.log";

    private final Path ownDirectory;
    private final int port;
    private @Nullable RedisProgram program;
    private @Nullable UsageClaim claim;
    private boolean closed;

    private EmbeddedRedis(Path ownDirectory, int port) {
        this.ownDirectory = ownDirectory;
        this.port = port;
    }

    /**
     * Joins the embedded Redis on the port, or starts it with its data in the directory.
     *
     * @throws NoRedisException if something else has the port, or no Redis can be found or started
     */
    public static EmbeddedRedis startOrJoin(Path dataDirectory, int port) {
        if (port < 1 || port > 65535) {
            throw new IllegalArgumentException("The embedded Redis needs a port from 1 to 65535, not " + port + ".");
        }
        RedisProgram.refuseWindows();
        EmbeddedRedis redis = new EmbeddedRedis(dataDirectory.toAbsolutePath(), port);
        redis.ensureRunning();
        Thread rejoiner = new Thread(redis::rejoinUntilClosed, "embedded-redis");
        rejoiner.setDaemon(true);
        rejoiner.start();
        return redis;
    }

    /** Opens a client on this server when typed into a shell. */
    public synchronized String cliCommand() {
        try {
            return program().cliCommand(port);
        } catch (NoRedisException e) {
            // A member that only joined may have no Redis installed.
            return "redis-cli -p " + port;
        }
    }

    /**
     * Starts the server again if nothing listens. Takes a millisecond while it runs, and does nothing after close.
     *
     * @throws NoRedisException as {@link #startOrJoin} does; a later call tries again
     */
    public synchronized void ensureRunning() {
        if (closed || isMember()) {
            return;
        }
        RetryTimer retries = new RetryTimer(START_LIMIT);
        int launches = 0;
        String failure = "it did not answer";
        do {
            try {
                join();
                return;
            } catch (ConnectException e) {
                if (launches++ == MOST_LAUNCHES) {
                    break;
                }
                failure = launch();
            } catch (IOException e) {
                // A server that is loading or ending. Docker's port also accepts and hangs up until Redis listens.
                failure = String.valueOf(e.getMessage());
            }
        } while (retries.pause());
        throw new NoRedisException("The embedded Redis did not start on port " + port + " (" + failure
                + "). Fix that, or pass --redis with the URI of a Redis to use.");
    }

    /** Returns the reason to give if no server answers afterwards. Another member's may have won the port. */
    private String launch() {
        Path directory = directory();
        RedisProgram found = program();
        // Docker's first pull or apt may have taken long enough for another member to start a server.
        if (Loopback.isListening(port)) {
            return "the port was in use";
        }
        List<String> arguments = List.of(
                "--syslog-ident", UsageClaim.IDENTITY,
                "--appendonly", "yes",
                "--appendfsync", "always",
                "--save", "",
                "--maxmemory-policy", "noeviction",
                "--logfile", LOG_FILE);
        @Nullable String failure = null;
        try {
            Shell.run(START_LIMIT, new ProcessBuilder(found.startCommand(directory, port, true, arguments)));
        } catch (IOException e) {
            failure = e.getMessage();
        }
        RetryTimer retries = new RetryTimer(BIND_LIMIT);
        while (!Loopback.isListening(port) && retries.pause()) {
            // Redis binds the port only after it has detached.
        }
        Path log = directory.resolve(LOG_FILE);
        return failure != null ? failure : log + " ends: " + Shell.endOfLog(log);
    }

    /** A restart goes on with the data of the last server, even if another member had started that one. */
    private Path directory() {
        try {
            if (claim != null && Files.isWritable(claim.directory())) {
                return claim.directory();
            }
            return Files.isWritable(lastUsed()) ? lastUsed().toRealPath() : createOwnDirectory();
        } catch (IOException e) {
            throw new NoRedisException(
                    "Cannot keep the embedded Redis's data in " + ownDirectory
                            + ". Pass a --state-dir that you can write to, or --redis.",
                    e);
        }
    }

    private Path createOwnDirectory() throws IOException {
        Files.createDirectories(ownDirectory);
        Files.setPosixFilePermissions(ownDirectory, PosixFilePermissions.fromString("rwx------"));
        return ownDirectory.toRealPath();
    }

    /** A link to the data of the server that this member last joined, if that lies in another member's directory. */
    private Path lastUsed() {
        return ownDirectory.resolve("last-used-" + port);
    }

    private void rememberDirectory(Path used) {
        try {
            Files.deleteIfExists(lastUsed());
            if (!used.equals(createOwnDirectory())) {
                Files.createSymbolicLink(lastUsed(), used);
            }
        } catch (IOException e) {
            LOG.debug("Could not note where the embedded Redis keeps its data.", e);
        }
    }

    private RedisProgram program() {
        if (program == null) {
            program = RedisProgram.find();
        }
        return program;
    }

    private boolean isMember() {
        return claim != null && claim.isAlive();
    }

    private void join() throws IOException {
        if (claim != null) {
            claim.connection().close();
        }
        claim = UsageClaim.join(port);
        rememberDirectory(claim.directory());
    }

    /** After a restart by another member, this one must connect again, or it would not be counted as a user. */
    private synchronized void rejoinUntilClosed() {
        try {
            while (!closed) {
                rejoin();
                wait(REJOIN_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void rejoin() {
        try {
            if (!isMember()) {
                join();
            }
        } catch (IOException | NoRedisException e) {
            LOG.trace("No embedded Redis to rejoin: {}", e.getMessage());
        }
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        notifyAll();
        rejoin();
        try {
            if (claim != null && claim.isAlive()) {
                claim.leave();
            }
        } catch (IOException e) {
            LOG.warn("The embedded Redis on port {} may still be running: {}", port, e.getMessage());
        }
    }
}
