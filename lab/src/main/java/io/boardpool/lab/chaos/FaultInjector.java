package io.boardpool.lab.chaos;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Injects the faults. Each runs on a thread of its own and ends by itself, so they overlap. */
final class FaultInjector {
    private static final int LEAST_GAP_MS = 400;
    private static final int MOST_GAP_MS = 2_400;

    private final ChaosRedis redis;
    private final ChaosConfig config;
    private final List<ChaosBoard> boards;
    private final RunLog log;
    private final List<ChaosWorker> sound;
    private final Semaphore redisQueue = new Semaphore(4);
    private final Semaphore restart = new Semaphore(1);

    FaultInjector(
            List<ChaosWorker> workers, ChaosRedis redis, ChaosConfig config, List<ChaosBoard> boards, RunLog log) {
        this.sound = new ArrayList<>(workers);
        this.redis = redis;
        this.config = config;
        this.boards = boards;
        this.log = log;
    }

    /** Returns once the time is up and every fault has healed. */
    void injectFor(RedisKind kind, Random random, Duration length) throws InterruptedException {
        long beganNanos = System.nanoTime();
        Deque<Fault> upcoming = new ArrayDeque<>(Fault.eachOnce(kind, random));
        try (BackgroundTasks faults = new BackgroundTasks("fault", log)) {
            for (long atMs = MOST_GAP_MS; atMs < length.toMillis(); atMs += random.nextInt(LEAST_GAP_MS, MOST_GAP_MS)) {
                if (upcoming.isEmpty()) {
                    upcoming.addAll(Fault.round(kind, random));
                }
                Fault fault = upcoming.remove();
                Random own = new Random(random.nextLong());
                TimeUnit.NANOSECONDS.sleep(beganNanos + TimeUnit.MILLISECONDS.toNanos(atMs) - System.nanoTime());
                faults.start(() -> inject(fault, own));
            }
            TimeUnit.NANOSECONDS.sleep(beganNanos + length.toNanos() - System.nanoTime());
        }
        boards.forEach(board -> board.faults().heal());
    }

    private void inject(Fault fault, Random random) throws InterruptedException {
        switch (fault.target()) {
            case WORKER -> injectIntoAWorker(fault, random);
            case REDIS -> injectIntoRedis(fault, random);
            case CONFIG -> config.inject(fault, random);
            case BOARD -> Choice.of(boards, random).faults().arm(fault, random);
        }
    }

    /** These come one at a time, so one is left out, and not counted, if several wait already. */
    private void injectIntoRedis(Fault fault, Random random) throws InterruptedException {
        if (redisQueue.tryAcquire()) {
            redis.inject(fault, random);
            redisQueue.release();
        }
    }

    /** A restart is left out, and not counted, while another is under way. On a busy machine they would pile up. */
    private void injectIntoAWorker(Fault fault, Random random) throws InterruptedException {
        boolean restarts = fault == Fault.KILL || fault == Fault.TERMINATE;
        if (restarts && !restart.tryAcquire()) {
            return;
        }
        ChaosWorker worker = takeSound(random);
        try {
            log.fault(fault, worker.id());
            apply(fault, worker, random);
        } finally {
            giveBack(worker);
            if (restarts) {
                restart.release();
            }
        }
    }

    private synchronized ChaosWorker takeSound(Random random) throws InterruptedException {
        while (sound.isEmpty()) {
            wait();
        }
        return sound.remove(random.nextInt(sound.size()));
    }

    private synchronized void giveBack(ChaosWorker worker) {
        sound.add(worker);
        notifyAll();
    }

    private void apply(Fault fault, ChaosWorker worker, Random random) throws InterruptedException {
        // From less than a lease to more than a deadline and a window.
        long lastsMs = random.nextInt(1_000, 7_000);
        switch (fault) {
            case KILL, TERMINATE -> {
                if (fault == Fault.KILL) {
                    worker.expectExit().kill();
                } else {
                    worker.expectExit().terminate();
                }
                Thread.sleep(lastsMs / 3);
                worker.start();
            }
            case RELOAD_BROKEN -> config.breakFor(worker.id(), lastsMs, random);
            case FREEZE -> worker.freezeFor(lastsMs);
            default -> {
                switch (fault) {
                    case LINK_CUT -> worker.relay().cut();
                    case LINK_BLACK_HOLE -> worker.relay().blackHole();
                    default -> worker.relay().delay(Duration.ofMillis(random.nextInt(20, 500)));
                }
                Thread.sleep(lastsMs);
                worker.relay().heal();
            }
        }
    }
}
