package io.boardpool.lab.chaos;

import java.util.Locale;

/** The Redis that a run stands on. */
enum RedisKind {
    FORGETFUL,
    DURABLE,
    CLUSTER;

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    @Override
    public String toString() {
        return word();
    }
}
