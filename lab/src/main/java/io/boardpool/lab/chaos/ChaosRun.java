package io.boardpool.lab.chaos;

import io.boardpool.lab.chaos.check.History;
import io.boardpool.local.practice.SimulatedAgents;
import io.lettuce.core.Range;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** One run, from an empty Redis to a history. Nothing that it starts outlives it. */
final class ChaosRun implements AutoCloseable {
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(2);
    private static final int WORKERS = 3;

    private final long seed;
    private final RedisKind kind;
    private final Random random;
    private final RunLog log = new RunLog();
    private final ChaosRedis redis;
    private final List<ChaosBoard> boards;
    private final ChaosConfig config;
    private final List<ChaosWorker> workers;
    private long beganMs;
    private long healedMs;

    private ChaosRun(long seed, RedisKind kind, Path directory) {
        this.seed = seed;
        this.kind = kind;
        this.random = new Random(seed);
        this.redis =
                kind == RedisKind.CLUSTER ? new ClusterRedis(log) : new SingleRedis(kind == RedisKind.DURABLE, log);
        this.boards = Cast.BOARDS.stream()
                .map(role -> new ChaosBoard(role, redis.keysOf(role.name()), log))
                .toList();
        this.config = new ChaosConfig(directory, boards, log);
        this.workers = IntStream.rangeClosed(1, WORKERS)
                .mapToObj(number -> new ChaosWorker("worker-" + number, directory, redis, config, flags(), log))
                .toList();
    }

    /** Leaves the workers' logs and {@code history.json} in the directory, and returns that file. */
    static Path record(long seed, RedisKind kind, Duration length, Path directory) throws InterruptedException {
        try (ChaosRun run = new ChaosRun(seed, kind, directory)) {
            Thread hook = new Thread(run::close);
            Runtime.getRuntime().addShutdownHook(hook);
            run.run(length);
            Path file = directory.resolve("history.json");
            run.history().write(file);
            Runtime.getRuntime().removeShutdownHook(hook);
            return file;
        }
    }

    private List<String> flags() {
        List<String> flags = new ArrayList<>(List.of(
                "--request-timeout=" + Cast.REQUEST_TIMEOUT.toMillis() + "ms",
                "--lease=2s",
                "--probe-interval=1s",
                "--read-gap=1s",
                "--read-interval=6s-12s",
                "--backoff-base=200ms",
                "--backoff-cap=1s",
                "--max-wait=2s"));
        if (kind == RedisKind.DURABLE) {
            flags.add("--redis-durable");
        }
        return flags;
    }

    private void run(Duration length) throws InterruptedException {
        Random forAgents = new Random(random.nextLong());
        ChaosAgents agents = new ChaosAgents(boards, new PoolHttp(workers, config, forAgents), forAgents);
        try (BackgroundTasks watching = new BackgroundTasks("recorder or reviewer", log)) {
            for (ChaosBoard board : boards) {
                watching.repeat(Duration.ofMillis(100), () -> board.keys().record(RedisRecorder::watchHolds));
                watching.repeat(Duration.ofMillis(500), () -> board.keys().record(RedisRecorder::follow));
            }
            try (BackgroundTasks starting = new BackgroundTasks("start", log)) {
                workers.forEach(worker -> starting.start(worker::start));
            }
            if (!await("the workers to join", () -> hasAllWorkers(boards.get(0)))
                    || !await("the introductions", agents::introduce)) {
                return;
            }
            config.addLastBoard();
            if (!await("every board to be loaded", () -> polled().allMatch(board -> isScannedSince(board.keys(), 0)))) {
                return;
            }
            agents.startReviewing(watching);
            injectWhileAgentsWork(agents, length);
            settle();
        }
    }

    private void injectWhileAgentsWork(ChaosAgents agents, Duration length) throws InterruptedException {
        List<SimulatedAgents> strangers = polled().map(
                        board -> SimulatedAgents.start(board.forum(), strangersGap(board), random.nextLong()))
                .toList();
        try (BackgroundTasks working = new BackgroundTasks("agent", log)) {
            agents.start(working);
            beganMs = System.currentTimeMillis();
            new FaultInjector(workers, redis, config, boards, log).injectFor(kind, random, length);
            healedMs = System.currentTimeMillis();
        } finally {
            strangers.forEach(SimulatedAgents::close);
        }
    }

    /**
     * Where replies are fetched for each thread, a read of the news takes a request for each thread that has changed, and
     * a new leader begins it again. Leaders last only seconds here, so on a busier board it would seldom end.
     */
    private static Duration strangersGap(ChaosBoard board) {
        return Duration.ofMillis(board.name().equals(Cast.COMES_AND_GOES) ? 7_000 : 1_500);
    }

    private void settle() {
        await("every worker to be back", () -> boards.stream().allMatch(this::hasAllWorkers));
        await(
                "every post to have its result",
                () -> polled().allMatch(board -> board.keys().backlog() == 0));
        long quietMs = System.currentTimeMillis();
        // Only a scan shows a removal, so one is asked for as an operator would.
        polled().map(ChaosBoard::keys).forEach(keys -> keys.call(it -> it.hset(keys.key("poll"), "force_read", "1")));
        await("a scan of each final board", () -> polled().allMatch(board -> isScannedSince(board.keys(), quietMs)));
    }

    private static boolean isScannedSince(BoardKeys keys, long quietMs) {
        Map<String, String> poll = keys.call(redis -> redis.hgetall(keys.key("poll")));
        return Stream.of("force_read", "retry_read_ms", "scan_again").noneMatch(poll::containsKey)
                && Long.parseLong(poll.getOrDefault("complete_read_ms", "0")) > quietMs;
    }

    private Stream<ChaosBoard> polled() {
        return boards.stream().filter(ChaosBoard::isPolled);
    }

    /** A heartbeat from before the latest fault does not count. */
    private boolean hasAllWorkers(ChaosBoard board) {
        Range<Long> since = Range.create(healedMs, Long.MAX_VALUE);
        return board.keys().call(commands -> commands.zcount(board.keys().key("workers"), since)) == WORKERS;
    }

    private boolean await(String what, Callable<Boolean> condition) {
        try {
            Awaitility.await(what).atMost(LONGEST_WAIT).until(condition);
            return true;
        } catch (ConditionTimeoutException e) {
            log.incident("waited " + LONGEST_WAIT.toSeconds() + " s in vain for " + what);
            return false;
        }
    }

    private History history() {
        workers.forEach(ChaosWorker::close);
        History.Setup setup = new History.Setup(
                seed,
                kind.word(),
                Cast.WINDOW.toMillis(),
                Cast.REQUEST_TIMEOUT.toMillis(),
                List.of(Cast.REVIEWED),
                Cast.CONFINED,
                beganMs,
                healedMs);
        return new History(
                setup,
                log.faults(),
                config.versions(),
                log.pauses(),
                boards.stream().map(ChaosBoard::history).toList(),
                log.incidents());
    }

    @Override
    public void close() {
        workers.forEach(ChaosWorker::close);
        boards.forEach(ChaosBoard::close);
        redis.close();
    }
}
