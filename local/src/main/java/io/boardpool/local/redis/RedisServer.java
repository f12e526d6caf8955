package io.boardpool.local.redis;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** A throw-away Redis on 127.0.0.1. It saves nothing unless asked to, and logs to redis.log in its directory. */
public final class RedisServer implements AutoCloseable {
    /** What runs where Docker stands in for an installed Redis. */
    public static final String DOCKER_IMAGE = "redis:7.4-alpine";

    private static final Duration START_LIMIT = Duration.ofSeconds(30);
    private static final int TRIES_FOR_A_FREE_PORT = 3;

    private final RedisProgram program;
    private final Process process;
    private final int port;
    private final AtomicBoolean cleanedUp = new AtomicBoolean();

    private RedisServer(RedisProgram program, Process process, int port) {
        this.program = program;
        this.process = process;
        this.port = port;
    }

    /**
     * Finds a Redis, starts it and returns once it answers. Port 0 means a free one.
     *
     * @throws NoRedisException if there is none, or it does not start
     */
    public static RedisServer start(Path directory, int port, List<String> extraArguments) {
        return start(RedisProgram.find(), directory, port, extraArguments);
    }

    /** The same with a given program. */
    public static RedisServer start(RedisProgram program, Path directory, int port, List<String> extraArguments) {
        for (int tries = 1; ; tries++) {
            int chosen = port == 0 ? Loopback.freePort() : port;
            try {
                return launch(program, Files.createDirectories(directory).toRealPath(), chosen, extraArguments);
            } catch (IOException e) {
                // Another process can take a free port before Redis binds it.
                if (port != 0 || tries == TRIES_FOR_A_FREE_PORT) {
                    throw new NoRedisException("Redis did not start on port " + chosen + ": " + e.getMessage(), e);
                }
            }
        }
    }

    private static RedisServer launch(RedisProgram program, Path directory, int port, List<String> extraArguments)
            throws IOException {
        if (Loopback.isListening(port)) {
            throw new IOException("the port is in use. Choose another.");
        }
        String identity = "boardpool-" + UUID.randomUUID();
        List<String> arguments =
                new ArrayList<>(List.of("--save", "", "--appendonly", "no", "--syslog-ident", identity));
        arguments.addAll(extraArguments);
        Path log = directory.resolve("redis.log");
        Process process = new ProcessBuilder(program.startCommand(directory, port, false, arguments))
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();
        RedisServer server = new RedisServer(program, process, port);
        RetryTimer retries = new RetryTimer(START_LIMIT);
        while (!server.answersAs(identity)) {
            if (!process.isAlive() || !retries.pause()) {
                server.kill();
                throw new IOException(Shell.endOfLog(log));
            }
        }
        return server;
    }

    private boolean answersAs(String identity) {
        try (RespConnection connection = new RespConnection(port)) {
            String answer = connection.setting("syslog-ident");
            // A server with a password answers only with an error.
            return (answer.equals(identity) || answer.startsWith("-")) && connection.isReady();
        } catch (IOException e) {
            return false;
        }
    }

    public int port() {
        return port;
    }

    public String uri() {
        return Loopback.uri(port);
    }

    /** Opens a client on this server when typed into a shell. */
    public String cliCommand() {
        return program.cliCommand(port);
    }

    /** Ends the server as a crash would, and returns once it is gone. */
    public void kill() {
        // A child that is saving would go on, and write into the directory later.
        List<ProcessHandle> children = process.isAlive() ? process.descendants().toList() : List.of();
        process.destroyForcibly().onExit().join();
        children.forEach(ProcessHandle::destroyForcibly);
        if (!cleanedUp.getAndSet(true)) {
            program.cleanUp(port);
        }
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().completeOnTimeout(process, 5, TimeUnit.SECONDS).join();
        kill();
    }
}
