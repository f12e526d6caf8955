package io.boardpool.lab.chaos;

import static io.boardpool.lab.chaos.RedisKind.CLUSTER;
import static io.boardpool.lab.chaos.RedisKind.DURABLE;
import static io.boardpool.lab.chaos.RedisKind.FORGETFUL;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** What can go wrong, how often each kind occurs in one round, and with which kinds of Redis if not with all. */
enum Fault {
    KILL(Target.WORKER, 2),
    TERMINATE(Target.WORKER, 1),
    FREEZE(Target.WORKER, 3),
    // A cluster tells a worker the addresses of its nodes, so no relay can stand between them.
    LINK_CUT(Target.WORKER, 1, FORGETFUL, DURABLE),
    LINK_BLACK_HOLE(Target.WORKER, 1, FORGETFUL, DURABLE),
    LINK_DELAY(Target.WORKER, 1, FORGETFUL, DURABLE),
    REDIS_DISCONNECT(Target.REDIS, 1),
    REDIS_RESTART(Target.REDIS, 1, FORGETFUL),
    REDIS_OLD_SNAPSHOT(Target.REDIS, 1, FORGETFUL),
    REDIS_EMPTY(Target.REDIS, 1, FORGETFUL),
    REDIS_KILL(Target.REDIS, 3, DURABLE),
    SLOT_MOVE(Target.REDIS, 5, CLUSTER),
    FAILOVER_PLANNED(Target.REDIS, 1, CLUSTER),
    FAILOVER_KILL(Target.REDIS, 1, CLUSTER),
    RELOAD_LIMITS(Target.CONFIG, 4),
    RELOAD_SHARES(Target.CONFIG, 2),
    RELOAD_BOARD(Target.CONFIG, 1),
    RELOAD_BROKEN(Target.WORKER, 1),
    BOARD_429(Target.BOARD, 6),
    BOARD_429_RETRY_AFTER(Target.BOARD, 4),
    BOARD_5XX_BEFORE(Target.BOARD, 6),
    BOARD_5XX_AFTER(Target.BOARD, 6),
    BOARD_SLOW(Target.BOARD, 7),
    BOARD_SILENT(Target.BOARD, 5);

    enum Target {
        WORKER,
        REDIS,
        CONFIG,
        BOARD
    }

    private final Target target;
    private final int weight;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<RedisKind> only;

    Fault(Target target, int weight, RedisKind... only) {
        this.target = target;
        this.weight = weight;
        this.only = List.of(only);
    }

    /** Every kind once, in random order. A run begins with these, so that a short one has them all. */
    static List<Fault> eachOnce(RedisKind redis, Random random) {
        List<Fault> kinds = new ArrayList<>(List.of(values()));
        kinds.removeIf(fault -> !fault.only.isEmpty() && !fault.only.contains(redis));
        Collections.shuffle(kinds, random);
        return kinds;
    }

    /** One round in random order. Unlike independent draws, it has every kind and no long run of one. */
    static List<Fault> round(RedisKind redis, Random random) {
        List<Fault> round = new ArrayList<>();
        eachOnce(redis, random).forEach(fault -> round.addAll(Collections.nCopies(fault.weight, fault)));
        Collections.shuffle(round, random);
        return round;
    }

    Target target() {
        return target;
    }

    String word() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
