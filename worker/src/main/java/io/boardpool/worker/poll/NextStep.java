package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.ProbeState;
import io.boardpool.coordinator.feed.RulesState;

/** What the leader does next, and from when, on Redis's clock. The time is {@link #NEVER} if nothing is planned. */
record NextStep(Kind kind, long atMs) {
    static final long NEVER = Long.MAX_VALUE;

    enum Kind {
        ROBOTS,
        LIMITS,
        PROBE,
        /** A page of the news. */
        NEWS,
        /** The first page of a scan. */
        READ,
        /** A later page of a scan. */
        MORE
    }

    /** What the probe in use would send. */
    enum Probing {
        /** There is no probe, or its long poll is still open. */
        NOTHING,
        REQUEST,
        LONG_POLL
    }

    /** {@code page} is the next one that any section wants. */
    static NextStep of(PollState state, Probing probing, NextStep page, long nowMs) {
        RulesState rules = state.rules();
        // RFC 9309: while robots.txt is unreachable, everything counts as disallowed.
        if (rules.nextRobotsMs() <= nowMs || rules.robotsDigest().isEmpty()) {
            return new NextStep(Kind.ROBOTS, rules.nextRobotsMs());
        }
        if (!state.hasLimits() || rules.nextLimitsMs() <= nowMs || rules.needsRecheck(nowMs)) {
            return new NextStep(Kind.LIMITS, nowMs);
        }
        long probeMs = probeAtMs(state, probing);
        boolean probeFirst = page.atMs > nowMs
                ? probeMs < page.atMs
                : probeMs <= nowMs && (page.kind == Kind.MORE || (page.kind == Kind.READ && readNeedsProbe(state)));
        return probeFirst ? new NextStep(Kind.PROBE, probeMs) : page;
    }

    private static long probeAtMs(PollState state, Probing probing) {
        ProbeState probe = state.probe();
        // What the probe shows during the first scan could only be read after it.
        boolean loading = !state.isLoaded() && state.scan().steps() > 0;
        // On a board of several pages a scan can be pending for long, and the news must go on meanwhile.
        boolean pending = !state.news().pending().isEmpty()
                || (state.schedule().isTriggered() && state.copy().pages() <= 1);
        return switch (state.schedule().blocked().isEmpty() && !loading ? probing : Probing.NOTHING) {
            case NOTHING -> NEVER;
            case REQUEST -> probe.nextMs();
            // While a read is pending, another answer would add nothing, and on a busy board it would come at once.
            case LONG_POLL -> pending ? NEVER : Math.max(probe.nextMs(), probe.earliestLongPollMs());
        };
    }

    /** A read before the probe has an up-to-date value would have to be repeated. A failing probe holds up no read. */
    private static boolean readNeedsProbe(PollState state) {
        ProbeState probe = state.probe();
        return !probe.failures().any()
                && (state.schedule().trigger().seen().isEmpty()
                        || probe.missed().suspects() > 0);
    }
}
