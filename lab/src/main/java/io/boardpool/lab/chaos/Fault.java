package io.boardpool.lab.chaos;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;

/** What can go wrong, and how many cards of the deck say so. */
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

    private final int cards;

    Fault(int cards) {
        this.cards = cards;
    }

    /** Faults are dealt from a deck, so that every kind comes up within 80 s and none comes in a long row. */
    static List<Fault> shuffled(Random random) {
        List<Fault> deck = new ArrayList<>();
        Stream.of(values()).forEach(fault -> deck.addAll(Collections.nCopies(fault.cards, fault)));
        Collections.shuffle(deck, random);
        return deck;
    }

    String word() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
