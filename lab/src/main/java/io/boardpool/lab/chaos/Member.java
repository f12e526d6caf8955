package io.boardpool.lab.chaos;

import io.boardpool.testkit.TestRedis;
import io.boardpool.testkit.RedisRelay;
import io.boardpool.testkit.WorkerProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One worker of the pool through all its lives, with its link to Redis and its state directory. */
final class Member implements AutoCloseable {
    private final String id;
    private final Path directory;
    private final List<String> flags;
    private final RedisRelay link;
    private final Journal journal;
    private WorkerProcess process;
    private int lives;
    private boolean meantToRun;
    private boolean closed;

    Member(String id, Path runDirectory, int redisPort, List<String> flags, Journal journal) {
        this.id = id;
        this.directory = runDirectory.resolve(id);
        this.flags = flags;
        this.link = new RedisRelay(redisPort);
        this.journal = journal;
    }

    String id() {
        return id;
    }

    RedisRelay link() {
        return link;
    }

    synchronized WorkerProcess process() {
        return process;
    }

    synchronized void start() {
        if (closed) {
            return;
        }
        int port = TestRedis.freePort();
        List<String> args = new ArrayList<>(List.of(
                "run",
                "--worker-id=" + id,
                // It goes into User-Agent, and so the board's log says who sent what.
                "--contact=" + id,
                "--redis=" + link.uri(),
                "--listen=127.0.0.1:" + port,
                "--state-dir=" + directory.resolve("state")));
        args.addAll(flags);
        lives++;
        process = new WorkerProcess(id, port, directory.resolve("life-" + lives), Map.of(), "", args);
        meantToRun = true;
    }

    /** Returns the process for the caller to end. */
    synchronized WorkerProcess doom() {
        reviveIfDead();
        meantToRun = false;
        return process;
    }

    /** No fault is a reason for a worker to exit. */
    synchronized void reviveIfDead() {
        if (meantToRun && !process.isAlive()) {
            journal.incident(id + " exited by itself in its life " + lives);
            start();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        meantToRun = false;
        if (process != null) {
            process.kill();
        }
        try {
            link.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
