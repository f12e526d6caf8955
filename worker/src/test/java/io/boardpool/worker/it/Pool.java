package io.boardpool.worker.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.PracticeBoard;
import io.boardpool.local.practice.Rules;
import io.boardpool.testkit.Output;
import io.boardpool.testkit.RedisRelay;
import io.boardpool.testkit.TestRedis;
import io.boardpool.testkit.WorkerProcess;
import io.boardpool.worker.fixture.Processes;
import io.lettuce.core.Range;
import io.lettuce.core.StreamMessage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A Redis, a practice board and the workers that a test starts, as a field with {@code @RegisterExtension}. After each
 * test it checks that the board's limits held, and prints the processes' logs if anything failed.
 */
final class Pool implements BeforeEachCallback, AfterEachCallback {
    /** An environment that leaves a process without {@code --redis}. */
    static final Map<String, String> NO_REDIS = Map.of("BOARDPOOL_REDIS", "");

    private static final List<String> FAST = List.of(
            "--lease=2s",
            "--probe=health",
            "--probe-interval=300ms",
            "--read-gap=200ms",
            "--read-interval=500ms-1s",
            "--request-timeout=5s",
            "--backoff-base=100ms",
            "--backoff-cap=1s");

    private final List<RedisRelay> relays = new ArrayList<>();
    private final int embeddedPort = TestRedis.freePort();
    private Rules rules = new Rules(Generation.V0_3, 20, 8, Duration.ofSeconds(2));
    private TestRedis redis;
    private PracticeBoard board;
    private Processes processes;

    /** Patient enough for a loaded machine. A test that passes never waits that long. */
    static ConditionFactory await(String what) {
        return Awaitility.await(what).atMost(Duration.ofSeconds(90)).pollInterval(Duration.ofMillis(50));
    }

    /** Waits for a callback of a relay or of the board, and throws what it threw. */
    static void awaitCallback(CompletableFuture<Void> callback) {
        await("the worker to reach the step").until(callback::isDone);
        callback.join();
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        redis = TestRedis.start();
        board = PracticeBoard.start(rules);
        processes = new Processes();
    }

    TestRedis redis() {
        return redis;
    }

    PracticeBoard board() {
        return board;
    }

    /** The port of the Redis that workers with {@link #NO_REDIS} start. Terminate them, or it stays. */
    int embeddedPort() {
        return embeddedPort;
    }

    /** Sets the board's rules, the limits of workers started from now on, and those checked at the end. */
    void useRules(Rules replacement) {
        rules = replacement;
        board.setRules(replacement);
    }

    /** A new relay to the pool's Redis. Give its URI to a worker as {@code --redis}. */
    RedisRelay relay() {
        RedisRelay relay = new RedisRelay(redis.port());
        relays.add(relay);
        return relay;
    }

    /** Starts a worker and returns at once. Flags win over the defaults. The same id gets the same state directory. */
    WorkerProcess start(String id, String... flags) {
        return start(id, Map.of(), flags);
    }

    WorkerProcess start(String id, Map<String, String> environment, String... flags) {
        int port = TestRedis.freePort();
        List<String> own = List.of(
                "run",
                "--board=" + board.url(),
                "--worker-id=" + id,
                "--listen=127.0.0.1:" + port,
                "--state-dir=" + stateDirectory(id),
                "--get-limit=" + rules.getLimit(),
                "--post-limit=" + rules.postLimit(),
                "--window=" + rules.window().toMillis() + "ms");
        List<String> args =
                Stream.of(own, FAST, List.of(flags)).flatMap(List::stream).toList();
        return processes.start(id, port, environment(environment), "", args);
    }

    /** Runs another command of the jar on this pool's Redis, to its end. */
    Output run(String... args) {
        return runWithInput("", args);
    }

    Output runWithInput(String input, String... args) {
        return launch(Map.of(), input, args).awaitExit();
    }

    /** Starts another command of the jar, and returns at once. */
    WorkerProcess launch(Map<String, String> environment, String input, String... args) {
        return processes.start(String.join(" ", args), 0, environment(environment), input, List.of(args));
    }

    /** No default may lead to the Redis or the state of a pool that the developer runs. */
    private Map<String, String> environment(Map<String, String> overrides) {
        Map<String, String> environment = new HashMap<>(Map.of(
                "BOARDPOOL_REDIS", redis.uri(),
                "BOARDPOOL_EMBEDDED_PORT", String.valueOf(embeddedPort),
                "XDG_STATE_HOME", processes.directory().toString()));
        environment.putAll(overrides);
        return environment;
    }

    Path stateDirectory(String id) {
        return processes.directory().resolve("state-" + id);
    }

    String key(Key key) {
        return key.in("main");
    }

    Map<String, String> hash(Key key) {
        return redis.commands().hgetall(key(key));
    }

    /** The fields of every entry, oldest first. */
    List<Map<String, String>> stream(Key key) {
        return redis.commands().xrange(key(key), Range.unbounded()).stream()
                .map(StreamMessage::getBody)
                .toList();
    }

    /** The leader's id, or the empty string. */
    String leader() {
        return hash(Key.LEADER).getOrDefault("worker", "");
    }

    /** What reached the board under this path, with any query. */
    List<Arrival> arrivals(String path) {
        return board.traffic().arrivals().stream()
                .filter(arrival -> arrival.target().split("\\?", -1)[0].equals(path))
                .toList();
    }

    /** A killed worker stays listed for some seconds, so after a restart this says nothing. */
    void awaitJoined(WorkerProcess... workers) {
        List<String> ids = Stream.of(workers).map(WorkerProcess::id).toList();
        await(ids + " to join")
                .failFast("a worker ended", () -> !Stream.of(workers).allMatch(WorkerProcess::isAlive))
                .until(() -> redis.commands().zrange(key(Key.WORKERS), 0, -1).containsAll(ids));
    }

    void awaitLeader(WorkerProcess worker) {
        await(worker.id() + " to lead")
                .failFast(worker.id() + " ended", () -> !worker.isAlive())
                .until(() -> leader().equals(worker.id()));
    }

    /** Waits until the stream of changes has at least this many events, the baseline included, and returns all. */
    List<Map<String, String>> awaitChanges(int count) {
        await(count + " changes").until(() -> redis.commands().xlen(key(Key.CHANGES)) >= count);
        return stream(Key.CHANGES);
    }

    /** Waits until a read that began after this call is published, so that nothing earlier is still to come. */
    void awaitRead() {
        List<String> time = redis.commands().time();
        long nowMs = Long.parseLong(time.get(0)) * 1000 + Long.parseLong(time.get(1)) / 1000;
        await("a complete read")
                .until(() -> Long.parseLong(hash(Key.POLL).getOrDefault("complete_read_ms", "0")) > nowMs);
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        try (PracticeBoard watched = board;
                Processes all = processes) {
            all.killAll();
            for (RedisRelay relay : relays) {
                relay.close();
            }
            int gets = watched.traffic().busiestWindow("GET");
            int posts = watched.traffic().busiestWindow("POST");
            if (context.getExecutionException().isPresent() || gets > rules.getLimit() || posts > rules.postLimit()) {
                all.printLogs();
            }
            assertThat(gets).as("GETs in the board's busiest window").isLessThanOrEqualTo(rules.getLimit());
            assertThat(posts).as("POSTs in the board's busiest window").isLessThanOrEqualTo(rules.postLimit());
        } finally {
            redis.close();
        }
    }
}
