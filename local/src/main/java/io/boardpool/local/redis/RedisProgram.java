package io.boardpool.local.redis;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A way to run Redis on 127.0.0.1. */
public abstract class RedisProgram {
    /** A server on the PATH, else Docker, else whatever {@link RedisInstall#obtain} can get. */
    static RedisProgram find() {
        refuseWindows();
        return RedisInstall.onPath()
                .map(RedisProgram.class::cast)
                .or(DockerProgram::ifUsable)
                .orElseGet(RedisInstall::obtain);
    }

    /** Redis has no build for Windows, and its files and containers are set up here with POSIX owners and modes. */
    static void refuseWindows() {
        if (System.getProperty("os.name", "").startsWith("Windows")) {
            throw new NoRedisException("Cannot start a Redis on Windows. Run boardpool in WSL, or use a Redis that"
                    + " runs elsewhere: boardpool run --redis redis://HOST:6379. The demo needs WSL.");
        }
    }

    /**
     * The command that starts a server. It runs for as long as the server does, and prints its log.
     *
     * @param detach makes it return at once, and leave a server that no signal to this process or its terminal reaches
     */
    abstract List<String> startCommand(Path directory, int port, boolean detach, List<String> arguments)
            throws IOException;

    /** Removes what killing the start command leaves behind. */
    void cleanUp(int port) {}

    /** Opens a client on the server when typed into a shell. */
    abstract String cliCommand(int port);
}
