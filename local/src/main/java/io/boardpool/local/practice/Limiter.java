package io.boardpool.local.practice;

import java.util.HashMap;
import java.util.Map;

/** A sliding log for each method and caller. A refused request is not added to it. */
final class Limiter {
    private static final int FIRST_PURGE = 1024;

    private record Key(String method, String caller) {}

    private final Map<Key, SlidingLog> logs = new HashMap<>();
    private int purgeAbove = FIRST_PURGE;

    synchronized boolean tryAdmit(Arrival arrival, String caller, Rules rules) {
        long now = arrival.atNanos();
        if (logs.size() > purgeAbove) {
            logs.values().removeIf(log -> log.countWithin(rules.window(), now) == 0);
            purgeAbove = Math.max(FIRST_PURGE, 2 * logs.size());
        }
        SlidingLog log = logs.computeIfAbsent(new Key(arrival.countedMethod(), caller), key -> new SlidingLog());
        if (log.countWithin(rules.window(), now) >= rules.limitOf(arrival.countedMethod())) {
            return false;
        }
        log.add(now);
        return true;
    }
}
