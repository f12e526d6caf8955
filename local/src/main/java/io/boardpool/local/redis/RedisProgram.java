package io.boardpool.local.redis;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A way to run Redis on 127.0.0.1. */
abstract class RedisProgram {
    /** A server on the PATH, else Docker, else whatever {@link RedisInstall#obtain} can get. */
    static RedisProgram find() {
        return RedisInstall.onPath()
                .<RedisProgram>map(LocalProgram::new)
                .or(DockerProgram::ifUsable)
                .orElseGet(() -> new LocalProgram(RedisInstall.obtain()));
    }

    /** A command that runs for as long as the server does, and prints its log. */
    abstract List<String> foreground(Path directory, int port, List<String> arguments) throws IOException;

    /** A command that returns at once, and leaves a server that no signal to this process or its terminal reaches. */
    abstract List<String> detached(Path directory, int port, List<String> arguments) throws IOException;

    /** Removes what killing the foreground command leaves behind. */
    abstract void cleanUp(int port);

    abstract String cliCommand(int port);
}
