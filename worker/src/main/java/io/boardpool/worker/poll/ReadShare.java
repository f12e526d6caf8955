package io.boardpool.worker.poll;

import java.time.Duration;

/**
 * The leader's own part of the read budget. Up to half of the limits' rate it reads ahead of the agents, and beyond that
 * only with permits that nobody else needs. So agents cannot starve it, and it cannot starve them.
 */
final class ReadShare {
    /** How many requests it may send at once after a quiet time. */
    private static final int BURST = 4;

    /** What the later pages of a scan leave of that to the news. */
    private static final int LEFT_TO_NEWS = 2;

    /** When the whole burst is back, on Redis's clock. */
    private long fullAtMs;

    private long intervalMs;

    /** Zero if it may go ahead of the agents now. */
    Duration untilAhead(boolean urgent, long nowMs) {
        return Duration.ofMillis(
                Math.max(0, fullAtMs - nowMs - intervalMs * (BURST - 1L - (urgent ? 0 : LEFT_TO_NEWS))));
    }

    /** Counts a request. One with a spare permit counts too, but builds up no debt. */
    void take(long grantedMs, Duration spacing) {
        intervalMs = 2 * spacing.toMillis();
        fullAtMs = Math.min(Math.max(fullAtMs, grantedMs) + intervalMs, grantedMs + BURST * intervalMs);
    }
}
