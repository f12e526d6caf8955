package io.boardpool.lab.chaos;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Injects the faults. Each runs on a thread of its own and ends by itself, so they overlap. */
final class FaultInjector {
    private static final int LEAST_GAP_MS = 2_400;
    private static final int MOST_GAP_MS = 6_200;

    private interface WorkerFault {
        void applyTo(ChaosWorker worker) throws InterruptedException;
    }

    private final List<ChaosWorker> workers;
    private final ChaosRedis redis;
    private final BoardFaults boardFaults;
    private final RunLog log;
    private final Set<ChaosWorker> faulted = ConcurrentHashMap.newKeySet();

    FaultInjector(List<ChaosWorker> workers, ChaosRedis redis, BoardFaults boardFaults, RunLog log) {
        this.workers = workers;
        this.redis = redis;
        this.boardFaults = boardFaults;
        this.log = log;
    }

    /** Returns once the time is up and every fault has healed. */
    void injectFor(Random random, Duration length) throws InterruptedException {
        long beganNanos = System.nanoTime();
        Deque<Fault> upcoming = new ArrayDeque<>();
        try (BackgroundTasks faults = new BackgroundTasks("fault", log)) {
            for (long atMs = LEAST_GAP_MS;
                    atMs < length.toMillis();
                    atMs += random.nextInt(LEAST_GAP_MS, MOST_GAP_MS)) {
                if (upcoming.isEmpty()) {
                    upcoming.addAll(Fault.shuffled(random));
                }
                Fault fault = upcoming.remove();
                Random own = new Random(random.nextLong());
                TimeUnit.NANOSECONDS.sleep(beganNanos + TimeUnit.MILLISECONDS.toNanos(atMs) - System.nanoTime());
                faults.start(() -> inject(fault, own));
            }
            TimeUnit.NANOSECONDS.sleep(beganNanos + length.toNanos() - System.nanoTime());
        }
        boardFaults.heal();
    }

    private void inject(Fault fault, Random random) throws InterruptedException {
        // From less than a lease to more than a deadline and a window.
        long lastsMs = random.nextInt(1_000, 7_000);
        switch (fault) {
            case KILL, TERMINATE ->
                injectIntoWorker(fault, random, worker -> {
                    if (fault == Fault.KILL) {
                        worker.expectExit().kill();
                    } else {
                        worker.expectExit().terminate();
                    }
                    Thread.sleep(lastsMs / 3);
                    worker.start();
                });
            case FREEZE ->
                injectIntoWorker(fault, random, worker -> {
                    worker.process().freeze();
                    Thread.sleep(lastsMs);
                    worker.process().thaw();
                });
            case LINK_CUT, LINK_BLACK_HOLE, LINK_DELAY ->
                injectIntoWorker(fault, random, worker -> {
                    switch (fault) {
                        case LINK_CUT -> worker.relay().cut();
                        case LINK_BLACK_HOLE -> worker.relay().blackHole();
                        default -> worker.relay().delay(Duration.ofMillis(random.nextInt(20, 500)));
                    }
                    Thread.sleep(lastsMs);
                    worker.relay().heal();
                });
            case REDIS_RESTART, REDIS_OLD_SNAPSHOT, REDIS_EMPTY -> restartRedis(fault, random);
            default -> boardFaults.arm(fault, random);
        }
    }

    /** One at a time, or an empty restart could delete the snapshot that another is waiting to go back to. */
    private synchronized void restartRedis(Fault fault, Random random) throws InterruptedException {
        Duration down = Duration.ofMillis(random.nextInt(1_500));
        // Otherwise the snapshot is that of an earlier restart, and so of an earlier epoch.
        if (fault == Fault.REDIS_OLD_SNAPSHOT && (random.nextInt(3) > 0 || !redis.hasSnapshot())) {
            redis.snapshot();
            Thread.sleep(random.nextInt(1_500, 4_000));
        }
        log.fault(fault, "down for " + down.toMillis() + " ms");
        redis.restart(fault, down);
    }

    private void injectIntoWorker(Fault fault, Random random, WorkerFault action) throws InterruptedException {
        String leader = redis.leader();
        List<ChaosWorker> candidates = new ArrayList<>(workers);
        Collections.shuffle(candidates, random);
        if (random.nextBoolean()) {
            candidates.sort(Comparator.comparing(worker -> !worker.id().equals(leader)));
        }
        for (ChaosWorker worker : candidates) {
            if (faulted.add(worker)) {
                log.fault(fault, worker.id() + (worker.id().equals(leader) ? ", the leader" : ""));
                action.applyTo(worker);
                faulted.remove(worker);
                return;
            }
        }
    }
}
