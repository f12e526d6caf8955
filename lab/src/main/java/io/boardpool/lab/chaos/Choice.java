package io.boardpool.lab.chaos;

import java.util.List;
import java.util.Random;

/** A random one of several. */
final class Choice {
    private Choice() {}

    static <T> T of(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
