package io.boardpool.lab.chaos;

import io.boardpool.lab.chaos.check.History;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.SimulatedAgents;
import io.boardpool.local.practice.Generation;
import io.boardpool.local.practice.PracticeBoard;
import io.boardpool.local.practice.Rules;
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
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final int WORKERS = 5;

    private final long seed;
    private final Random random;
    private final Rules rules;
    private final Journal journal = new Journal();
    private final Store store = new Store();
    private final PracticeBoard board;
    private final List<Member> members;
    private long beganMs;
    private long healedMs;

    private ChaosRun(long seed, Path directory) {
        this.seed = seed;
        this.random = new Random(seed);
        this.rules = new Rules(seed % 2 == 0 ? Generation.V0_2 : Generation.V0_3, 12, 5, WINDOW);
        this.board = PracticeBoard.start(rules);
        this.members = IntStream.rangeClosed(1, WORKERS)
                .mapToObj(number -> new Member("worker-" + number, directory, store.port(), flags(), journal))
                .toList();
    }

    /** Leaves the workers' logs and {@code history.json} in the directory, and returns that file. */
    static Path record(long seed, Duration length, Path directory) throws InterruptedException {
        try (ChaosRun run = new ChaosRun(seed, directory)) {
            Thread hook = new Thread(run::close);
            Runtime.getRuntime().addShutdownHook(hook);
            run.play(length);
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

    private void play(Duration length) throws InterruptedException {
        Mischief mischief = new Mischief(journal);
        board.intercept(mischief);
        Agents agents = new Agents(store, members, board.forum(), new Random(random.nextLong()));
        try (Tasks watching = new Tasks("observer", journal)) {
            watching.repeat(Duration.ofMillis(25), () -> store.observe(Observer::watchHolds));
            watching.repeat(Duration.ofMillis(250), () -> store.observe(Observer::follow));
            members.forEach(Member::start);
            if (!await("the workers to join", this::allPresent) || !await("the introductions", agents::introduce)) {
                return;
            }
            watching.repeat(Duration.ofSeconds(1), () -> members.forEach(Member::reviveIfDead));

            try (SimulatedAgents strangers = SimulatedAgents.start(board.forum(), Duration.ofMillis(800), random.nextLong());
                    Tasks working = new Tasks("agent", journal)) {
                agents.start(working);
                beganMs = System.currentTimeMillis();
                new Nemesis(members, store, mischief, journal).rage(random, length);
                healedMs = System.currentTimeMillis();
            }
            settle();
        }
    }

    private void settle() {
        await("every worker to be back", this::allPresent);
        await("every post to have its result", () -> store.backlog() == 0);
        long quietMs = store.nowMs();
        await("a read of the final board", () -> {
            String readMs = store.ask(redis -> redis.hget(Store.key("poll"), "complete_read_ms"));
            return readMs != null && Long.parseLong(readMs) > quietMs;
        });
    }

    /** A heartbeat from before the latest fault does not count. */
    private boolean allPresent() {
        Range<Long> since = Range.create(healedMs, Long.MAX_VALUE);
        return store.ask(redis -> redis.zcount(Store.key("workers"), since)) == WORKERS;
    }

    private boolean await(String what, Callable<Boolean> condition) {
        try {
            Awaitility.await(what).atMost(PATIENCE).until(condition);
            return true;
        } catch (ConditionTimeoutException e) {
            journal.incident("waited " + PATIENCE.toSeconds() + " s in vain for " + what);
            return false;
        }
    }

    private History history() {
        members.forEach(Member::close);
        store.observe(Observer::catchUp);
        Observer observer = store.observer();
        return new History(
                new History.Setup(
                        seed,
                        rules.generation() == Generation.V0_2 ? "0.2" : "0.3",
                        rules.getLimit(),
                        rules.postLimit(),
                        WINDOW.toMillis(),
                        REQUEST_TIMEOUT.toMillis(),
                        beganMs,
                        healedMs),
                journal.faults(),
                board.traffic().arrivals().stream().map(ChaosRun::hit).toList(),
                List.copyOf(board.forum().threads()),
                List.copyOf(board.forum().introductions()),
                store.submissions(),
                store.losses(),
                observer.holds(),
                observer.listings(),
                observer.stream("requests"),
                observer.stream("changes"),
                observer.stream("results"),
                journal.incidents());
    }

    private static History.Hit hit(Arrival arrival) {
        String worker = arrival.headers().getOrDefault("user-agent", "").replaceFirst(".*\\(\\+(.*)\\)", "$1");
        return new History.Hit(
                arrival.atNanos(),
                arrival.at().toEpochMilli(),
                worker,
                arrival.method(),
                arrival.target(),
                arrival.body());
    }

    @Override
    public void close() {
        members.forEach(Member::close);
        board.close();
        store.close();
    }
}
