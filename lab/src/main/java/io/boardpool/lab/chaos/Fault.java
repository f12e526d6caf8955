package io.boardpool.lab.chaos;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;

/** What can go wrong, and how often each kind occurs in one round. */
enum Fault {
    KILL(2),
    TERMINATE(1),
    FREEZE(2),
    LINK_CUT(1),
    LINK_BLACK_HOLE(1),
    LINK_DELAY(1),
    REDIS_RESTART(1),
    REDIS_OLD_SNAPSHOT(1),
    REDIS_EMPTY(1),
    BOARD_429(1),
    BOARD_429_RETRY_AFTER(1),
    BOARD_5XX_BEFORE(1),
    BOARD_5XX_AFTER(1),
    BOARD_SLOW(1),
    BOARD_SILENT(1);

    private final int weight;

    Fault(int weight) {
        this.weight = weight;
    }

    /** One round in random order. Unlike independent draws, it has every kind within 80 s and no long run of one. */
    static List<Fault> shuffled(Random random) {
        List<Fault> round = new ArrayList<>();
        Stream.of(values()).forEach(fault -> round.addAll(Collections.nCopies(fault.weight, fault)));
        Collections.shuffle(round, random);
        return round;
    }

    String word() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
