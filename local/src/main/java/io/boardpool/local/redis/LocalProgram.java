package io.boardpool.local.redis;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs an installed Redis as a process of this machine. */
final class LocalProgram extends RedisProgram {
    private final RedisInstall install;

    LocalProgram(RedisInstall install) {
        this.install = install;
    }

    @Override
    List<String> foreground(Path directory, int port, List<String> arguments) {
        List<String> command = new ArrayList<>(install.serverCommand());
        command.addAll(List.of("--bind", "127.0.0.1", "--port", String.valueOf(port), "--dir", directory.toString()));
        command.addAll(arguments);
        return command;
    }

    @Override
    List<String> detached(Path directory, int port, List<String> arguments) {
        List<String> command = foreground(directory, port, arguments);
        // As a daemon Redis takes a session of its own. Left to itself it would put its pid file under /var/run.
        command.addAll(List.of("--daemonize", "yes", "--pidfile", "redis.pid"));
        return command;
    }

    @Override
    void cleanUp(int port) {}

    @Override
    String cliCommand(int port) {
        return install.cliCommand() + " -p " + port;
    }
}
