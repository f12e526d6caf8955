package io.boardpool.lab.chaos;

import io.boardpool.lab.chaos.check.History;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.PracticeBoard;
import io.boardpool.local.practice.Rules;
import io.boardpool.local.practice.SimulatedAgents;
import io.lettuce.core.Range;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** One run, from an empty Redis to a history. Nothing that it starts outlives it. */
final class ChaosRun implements AutoCloseable {
    static final Duration REQUEST_TIMEOUT = Duration.ofMillis(1_500);

    private static final Duration WINDOW = Duration.ofSeconds(2);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(2);
    private static final int WORKERS = 5;

    private final long seed;
    private final Random random;
    private final Rules rules;
    private final RunLog log = new RunLog();
    private final ChaosRedis redis = new ChaosRedis();
    private final PracticeBoard board;
    private final List<ChaosWorker> workers;
    private long beganMs;
    private long healedMs;

    private ChaosRun(long seed, Path directory) {
        this.seed = seed;
        this.random = new Random(seed);
        this.rules = new Rules(seed % 2 == 0 ? Generation.V0_2 : Generation.V0_3, 12, 5, WINDOW);
        this.board = PracticeBoard.start(rules);
        this.workers = IntStream.rangeClosed(1, WORKERS)
                .mapToObj(number -> new ChaosWorker("worker-" + number, directory, redis.port(), flags(), log))
                .toList();
    }

    /** Leaves the workers' logs and {@code history.json} in the directory, and returns that file. */
    static Path record(long seed, Duration length, Path directory) throws InterruptedException {
        try (ChaosRun run = new ChaosRun(seed, directory)) {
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
        return List.of(
                "--board=" + board.url(),
                "--get-limit=" + rules.getLimit(),
                "--post-limit=" + rules.postLimit(),
                "--window=" + WINDOW.toMillis() + "ms",
                "--request-timeout=" + REQUEST_TIMEOUT.toMillis() + "ms",
                "--lease=2s",
                "--probe-interval=1s",
                "--read-gap=700ms",
                "--read-interval=2s-4s",
                "--backoff-base=200ms",
                "--backoff-cap=1s",
                "--max-wait=2s");
    }

    private void run(Duration length) throws InterruptedException {
        BoardFaults boardFaults = new BoardFaults(log);
        board.intercept(boardFaults);
        ChaosAgents agents = new ChaosAgents(redis, workers, board.forum(), new Random(random.nextLong()));
        try (BackgroundTasks recording = new BackgroundTasks("recorder", log)) {
            recording.repeat(Duration.ofMillis(25), () -> redis.record(RedisRecorder::watchHolds));
            recording.repeat(Duration.ofMillis(250), () -> redis.record(RedisRecorder::follow));
            workers.forEach(ChaosWorker::start);
            if (!await("the workers to join", this::allPresent) || !await("the introductions", agents::introduce)) {
                return;
            }
            recording.repeat(Duration.ofSeconds(1), () -> workers.forEach(ChaosWorker::restartIfExited));

            try (SimulatedAgents strangers =
                            SimulatedAgents.start(board.forum(), Duration.ofMillis(800), random.nextLong());
                    BackgroundTasks working = new BackgroundTasks("agent", log)) {
                agents.start(working);
                beganMs = System.currentTimeMillis();
                new FaultInjector(workers, redis, boardFaults, log).injectFor(random, length);
                healedMs = System.currentTimeMillis();
            }
            settle();
        }
    }

    private void settle() {
        await("every worker to be back", this::allPresent);
        await("every post to have its result", () -> redis.backlog() == 0);
        long quietMs = redis.nowMs();
        await("a read of the final board", () -> {
            String readMs = redis.call(commands -> commands.hget(ChaosRedis.key("poll"), "complete_read_ms"));
            return readMs != null && Long.parseLong(readMs) > quietMs;
        });
    }

    /** A heartbeat from before the latest fault does not count. */
    private boolean allPresent() {
        Range<Long> since = Range.create(healedMs, Long.MAX_VALUE);
        return redis.call(commands -> commands.zcount(ChaosRedis.key("workers"), since)) == WORKERS;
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
        redis.record(RedisRecorder::catchUp);
        RedisRecorder recorder = redis.recorder();
        String generation = rules.generation().number();
        long timeoutMs = REQUEST_TIMEOUT.toMillis();
        History.Setup setup = new History.Setup(
                seed, generation, rules.getLimit(), rules.postLimit(), WINDOW.toMillis(), timeoutMs, beganMs, healedMs);
        return new History(
                setup,
                log.faults(),
                board.traffic().arrivals().stream().map(ChaosRun::hit).toList(),
                List.copyOf(board.forum().threads()),
                List.copyOf(board.forum().introductions()),
                redis.submissions(),
                redis.losses(),
                recorder.holds(),
                recorder.listings(),
                recorder.stream("requests"),
                recorder.stream("changes"),
                recorder.stream("results"),
                log.incidents());
    }

    private static History.Hit hit(Arrival arrival) {
        String worker = arrival.headers().getOrDefault("user-agent", "").replaceFirst(".*\\(\\+(.*)\\)", "$1");
        long atMs = arrival.at().toEpochMilli();
        return new History.Hit(arrival.atNanos(), atMs, worker, arrival.method(), arrival.target(), arrival.body());
    }

    @Override
    public void close() {
        workers.forEach(ChaosWorker::close);
        board.close();
        redis.close();
    }
}
