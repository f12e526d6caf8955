package io.boardpool.local.practice;

import java.util.HashMap;
import java.util.Map;

/** A sliding log for each method and payer. A refused request leaves no trace in it. */
final class Limiter {
    private static final int FIRST_SWEEP = 1024;

    private record Account(String method, String payer) {}

    private final Map<Account, SlidingLog> logs = new HashMap<>();
    private int sweepAbove = FIRST_SWEEP;

    synchronized boolean tryAdmit(Arrival arrival, String payer, Rules rules) {
        long now = arrival.atNanos();
        if (logs.size() > sweepAbove) {
            logs.values().removeIf(log -> log.countWithin(rules.window(), now) == 0);
            sweepAbove = Math.max(FIRST_SWEEP, 2 * logs.size());
        }
        SlidingLog log = logs.computeIfAbsent(new Account(arrival.meteredAs(), payer), account -> new SlidingLog());
        if (log.countWithin(rules.window(), now) >= rules.limitOf(arrival.meteredAs())) {
            return false;
        }
        log.add(now);
        return true;
    }
}
