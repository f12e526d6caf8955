package io.boardpool.lab.chaos;

import static java.util.Objects.requireNonNull;

import io.boardpool.testkit.Await;
import io.boardpool.testkit.RedisRelay;
import io.boardpool.testkit.TestRedis;
import io.boardpool.testkit.WorkerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** One worker of the pool across its restarts, with its state directory and any relay to Redis. */
final class ChaosWorker implements AutoCloseable {
    private final String id;
    private final Path directory;
    private final List<String> flags;
    private final Optional<RedisRelay> relay;
    private final RunLog log;
    private @Nullable WorkerProcess process;
    private int starts;
    private boolean meantToRun;
    private boolean closed;

    ChaosWorker(
            String id, Path runDirectory, ChaosRedis redis, ChaosConfig config, List<String> moreFlags, RunLog log) {
        this.id = id;
        this.directory = runDirectory.resolve(id);
        this.relay = redis.single().map(server -> new RedisRelay(server.port()));
        this.log = log;
        this.flags = new ArrayList<>(List.of(
                "run",
                "--worker-id=" + id,
                // It goes into User-Agent, and so the board's log says who sent what.
                "--contact=" + id,
                "--redis=" + relay.map(RedisRelay::uri).orElse(redis.uri()),
                "--state-dir=" + directory.resolve("state")));
        flags.addAll(config.addWorker(id));
        flags.addAll(moreFlags);
    }

    String id() {
        return id;
    }

    RedisRelay relay() {
        return relay.orElseThrow();
    }

    synchronized WorkerProcess process() {
        return requireNonNull(process, "not started");
    }

    /** Returns once the worker listens, and so has read the configuration. */
    void start() {
        long fromMs = System.currentTimeMillis();
        launch();
        Await.eventually(id + " to listen")
                .pollInterval(Duration.ofMillis(100))
                .atMost(Duration.ofMinutes(5))
                .until(() -> !process().isAlive() || listens());
        log.pause(id, fromMs);
    }

    private synchronized void launch() {
        if (closed) {
            return;
        }
        int port = TestRedis.freePort();
        List<String> args = new ArrayList<>(flags);
        args.add("--listen=127.0.0.1:" + port);
        starts++;
        process = new WorkerProcess(id, port, directory.resolve("start-" + starts), Map.of(), "", args);
        meantToRun = true;
    }

    private boolean listens() {
        try (Socket socket =
                new Socket(InetAddress.getLoopbackAddress(), process().url().getPort())) {
            return socket.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }

    void freezeFor(long ms) throws InterruptedException {
        long fromMs = System.currentTimeMillis();
        process().freeze();
        Thread.sleep(ms);
        process().thaw();
        log.pause(id, fromMs);
    }

    /** Returns the process, which the caller is about to end. */
    synchronized WorkerProcess expectExit() {
        noteIfExited();
        meantToRun = false;
        return process();
    }

    /** No fault is a reason for a worker to exit. */
    private void noteIfExited() {
        if (meantToRun && !process().isAlive()) {
            log.incident(id + " exited by itself after its start " + starts);
            meantToRun = false;
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (process != null) {
            expectExit().kill();
        }
        relay.ifPresent(open -> IOUtils.closeQuietly(open::close));
    }
}
