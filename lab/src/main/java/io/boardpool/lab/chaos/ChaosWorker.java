package io.boardpool.lab.chaos;

import static java.util.Objects.requireNonNull;

import io.boardpool.testkit.RedisRelay;
import io.boardpool.testkit.TestRedis;
import io.boardpool.testkit.WorkerProcess;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** One worker of the pool across its restarts, with its relay to Redis and its state directory. */
final class ChaosWorker implements AutoCloseable {
    private final String id;
    private final Path directory;
    private final List<String> flags;
    private final RedisRelay relay;
    private final RunLog log;
    private @Nullable WorkerProcess process;
    private int starts;
    private boolean meantToRun;
    private boolean closed;

    ChaosWorker(String id, Path runDirectory, int redisPort, List<String> flags, RunLog log) {
        this.id = id;
        this.directory = runDirectory.resolve(id);
        this.flags = flags;
        this.relay = new RedisRelay(redisPort);
        this.log = log;
    }

    String id() {
        return id;
    }

    RedisRelay relay() {
        return relay;
    }

    synchronized WorkerProcess process() {
        return requireNonNull(process, "not started");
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
                "--redis=" + relay.uri(),
                "--listen=127.0.0.1:" + port,
                "--state-dir=" + directory.resolve("state")));
        args.addAll(flags);
        starts++;
        process = new WorkerProcess(id, port, directory.resolve("start-" + starts), Map.of(), "", args);
        meantToRun = true;
    }

    /** Returns the process, which the caller is about to end. */
    synchronized WorkerProcess expectExit() {
        restartIfExited();
        meantToRun = false;
        return process();
    }

    /** No fault is a reason for a worker to exit. */
    synchronized void restartIfExited() {
        if (meantToRun && !process().isAlive()) {
            log.incident(id + " exited by itself after its start " + starts);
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
        IOUtils.closeQuietly(relay::close);
    }
}
