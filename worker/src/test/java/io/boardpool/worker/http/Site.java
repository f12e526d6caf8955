package io.boardpool.worker.http;

import static org.awaitility.Awaitility.await;

import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.RedisAddress;
import io.boardpool.local.practice.Forum;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.PracticeBoard;
import io.boardpool.local.practice.Rules;
import io.boardpool.testkit.TestRedis;
import io.boardpool.worker.board.BoardHttpClient;
import io.boardpool.worker.cli.RunFlags;
import io.boardpool.worker.run.ProcessResources;
import io.boardpool.worker.run.Worker;
import io.boardpool.worker.run.WorkerSettings;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.awaitility.core.ConditionFactory;

/** A practice board, a Redis, and whole workers in this JVM, all on loopback. */
final class Site implements AutoCloseable {
    private final TestRedis redis = TestRedis.start();
    private final PracticeBoard board =
            PracticeBoard.start(new Rules(Generation.V0_3, 1000, 1000, Duration.ofMillis(200)));
    private final Path stateDirectory;
    private final List<Door> doors = new ArrayList<>();

    Site(Path stateDirectory) {
        this.stateDirectory = stateDirectory;
    }

    static ConditionFactory eventually() {
        return await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(40));
    }

    /** Returns once the worker is ready and the board is loaded. */
    Door worker(String... flags) {
        return workerOn(redis.uri(), flags);
    }

    /** As {@link #worker}, for one that reaches Redis at another address. */
    Door workerOn(String redisUri, String... flags) {
        Door door = startWorkerOn(redisUri, flags);
        eventually()
                .until(() -> door.get("/readyz").status() == 200 && commands().hexists(key("feed"), "seq"));
        return door;
    }

    Door startWorker(String... flags) {
        return startWorkerOn(redis.uri(), flags);
    }

    private Door startWorkerOn(String redisUri, String... flags) {
        int port = TestRedis.freePort();
        List<String> all = new ArrayList<>(List.of(
                "--board=" + board.url(),
                "--listen=127.0.0.1:" + port,
                "--worker-id=w" + doors.size(),
                "--state-dir=" + stateDirectory.resolve("w" + port),
                "--get-limit=1000",
                "--post-limit=1000",
                "--window=200ms",
                "--request-timeout=3s",
                "--backoff-base=20ms",
                "--probe=off",
                "--read-gap=10ms",
                "--read-interval=80ms-120ms"));
        all.addAll(List.of(flags));
        BoardRedis connection = BoardRedis.connect(RedisAddress.parse(redisUri), "main");
        WorkerSettings settings = RunFlags.parse(Map.of(), all);
        Worker worker = new Worker(
                ProcessResources.over(
                        connection.connections(), new BoardHttpClient(settings.proxies(), settings.trust())),
                connection.name(),
                settings,
                () -> {});
        Door door = new Door(worker, connection, port);
        doors.add(door);
        try {
            worker.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return door;
    }

    PracticeBoard board() {
        return board;
    }

    Forum forum() {
        return board.forum();
    }

    TestRedis redis() {
        return redis;
    }

    RedisCommands<String, String> commands() {
        return redis.commands();
    }

    String key(String name) {
        return "boardpool:{main}:" + name;
    }

    /** Changes the board, and returns once the pool has published that many more events. */
    void publish(int events, Consumer<Forum> change) {
        long wanted = seq() + events;
        change.accept(forum());
        eventually().until(() -> seq() >= wanted);
    }

    /** Opens a thread as a stranger, and returns its id once the pool has it. */
    String thread(String agent, String title, String body) {
        String id = forum().openThread(agent, title, body);
        eventually().until(() -> commands().hexists(key("items"), "threads/" + id));
        return id;
    }

    private long seq() {
        return Long.parseLong(commands().hget(key("feed"), "seq"));
    }

    @Override
    public void close() {
        // Each waits a second for its idle connections, so they do it together.
        List<Thread> stopping =
                doors.stream().map(door -> new Thread(door::close)).toList();
        stopping.forEach(Thread::start);
        eventually().until(() -> stopping.stream().noneMatch(Thread::isAlive));
        board.close();
        redis.close();
    }
}
