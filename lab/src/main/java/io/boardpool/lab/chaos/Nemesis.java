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

/** Injects the faults. Each runs on a thread of its own and heals itself, so they overlap. */
final class Nemesis {
    private static final int LEAST_GAP_MS = 2_400;
    private static final int MOST_GAP_MS = 6_200;

    private interface Harm {
        void inflict(Member victim) throws InterruptedException;
    }

    private final List<Member> members;
    private final Store store;
    private final Mischief mischief;
    private final Journal journal;
    private final Set<Member> afflicted = ConcurrentHashMap.newKeySet();

    Nemesis(List<Member> members, Store store, Mischief mischief, Journal journal) {
        this.members = members;
        this.store = store;
        this.mischief = mischief;
        this.journal = journal;
    }

    /** Returns once the time is up and every fault has healed. */
    void rage(Random random, Duration length) throws InterruptedException {
        long beganNanos = System.nanoTime();
        Deque<Fault> deck = new ArrayDeque<>();
        try (Tasks faults = new Tasks("fault", journal)) {
            for (long atMs = LEAST_GAP_MS;
                    atMs < length.toMillis();
                    atMs += random.nextInt(LEAST_GAP_MS, MOST_GAP_MS)) {
                if (deck.isEmpty()) {
                    deck.addAll(Fault.shuffled(random));
                }
                Fault fault = deck.remove();
                Random own = new Random(random.nextLong());
                TimeUnit.NANOSECONDS.sleep(beganNanos + TimeUnit.MILLISECONDS.toNanos(atMs) - System.nanoTime());
                faults.start(() -> inject(fault, own));
            }
            TimeUnit.NANOSECONDS.sleep(beganNanos + length.toNanos() - System.nanoTime());
        }
        mischief.heal();
    }

    private void inject(Fault fault, Random random) throws InterruptedException {
        // From less than a lease to more than a deadline and a window.
        long lastsMs = random.nextInt(1_000, 7_000);
        switch (fault) {
            case KILL, TERMINATE ->
                afflict(fault, random, victim -> {
                    if (fault == Fault.KILL) {
                        victim.doom().kill();
                    } else {
                        victim.doom().terminate();
                    }
                    Thread.sleep(lastsMs / 3);
                    victim.start();
                });
            case FREEZE ->
                afflict(fault, random, victim -> {
                    victim.process().freeze();
                    Thread.sleep(lastsMs);
                    victim.process().thaw();
                });
            case LINK_CUT, LINK_BLACK_HOLE, LINK_DELAY ->
                afflict(fault, random, victim -> {
                    switch (fault) {
                        case LINK_CUT -> victim.link().cut();
                        case LINK_BLACK_HOLE -> victim.link().blackHole();
                        default -> victim.link().delay(Duration.ofMillis(random.nextInt(20, 500)));
                    }
                    Thread.sleep(lastsMs);
                    victim.link().heal();
                });
            case REDIS_RESTART, REDIS_OLD_SNAPSHOT, REDIS_EMPTY -> restartRedis(fault, random);
            default -> mischief.arm(fault, random);
        }
    }

    /** One at a time, or an empty restart could delete the snapshot that another is waiting to go back to. */
    private synchronized void restartRedis(Fault fault, Random random) throws InterruptedException {
        Duration down = Duration.ofMillis(random.nextInt(1_500));
        // Otherwise the snapshot is that of an earlier restart, and so of an earlier epoch.
        if (fault == Fault.REDIS_OLD_SNAPSHOT && (random.nextInt(3) > 0 || !store.hasSnapshot())) {
            store.snapshot();
            Thread.sleep(random.nextInt(1_500, 4_000));
        }
        journal.fault(fault, "down for " + down.toMillis() + " ms");
        store.restart(fault, down);
    }

    private void afflict(Fault fault, Random random, Harm harm) throws InterruptedException {
        String leader = store.leader();
        List<Member> candidates = new ArrayList<>(members);
        Collections.shuffle(candidates, random);
        if (random.nextBoolean()) {
            candidates.sort(Comparator.comparing(member -> !member.id().equals(leader)));
        }
        for (Member victim : candidates) {
            if (afflicted.add(victim)) {
                journal.fault(fault, victim.id() + (victim.id().equals(leader) ? ", the leader" : ""));
                harm.inflict(victim);
                afflicted.remove(victim);
                return;
            }
        }
    }
}
