package io.boardpool.worker.poll;

import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.feed.RereadState;
import io.boardpool.worker.poll.ReadProfile.ExpectedChange;
import java.time.Duration;

/**
 * One read, with the reasons for it: how it may ask for its pages, and whether it must be repeated because a cache may
 * have hidden what it was made for.
 *
 * @param state from just before the read
 * @param beganMs when Redis stored that the read had begun
 * @param longestWait the most that a repeat is put off
 */
record ReadAttempt(PollState state, long beganMs, Duration longestWait) {
    /** What a probe has reported may never show, as when it was removed at once. */
    private static final int MOST_REREADS_FOR_A_PROBE = 4;

    private static final int WARN_AT_REREAD = 3;

    /** Not after two rereads, or for a post in doubt: a wrong 304 from a cache would have the post sent again. */
    boolean mayUseValidators() {
        return rereads().count() < 2
                && state.firstDoubtMs() > beganMs
                && state.copy().noValidatorsUntilMs() <= beganMs;
    }

    /** Whether to ask caches to check with the board, because an old copy will not do or may be why a read failed. */
    boolean bypassesCaches() {
        return rereads().count() > 0
                || !mayUseValidators()
                || !state.copy().shows(state.schedule().postedMs())
                || state.schedule().failures().any();
    }

    /** Only a read that the probe alone asked for may end at a page one that shows no change. */
    boolean mayStopEarly() {
        // The news also store when the board last changed, but show only a part of it.
        return state.isLoaded()
                && state.news().changedMs() <= state.copy().completeReadMs()
                && state.schedule().isOnlyTriggered(beganMs)
                && !state.schedule().trigger().needsAllPages();
    }

    /** Only a scan that the schedule alone asked for may be put off, and only that long after the last. */
    boolean mayCheckCounters(Duration suffice) {
        return state.isLoaded()
                && state.schedule().isOnlyScheduled(beganMs)
                && beganMs < state.copy().completeReadMs() + suffice.toMillis();
    }

    /** Whether a copy that has all that happened before {@code copyMs} is too old for what the read was made for. */
    boolean isTooOld(long copyMs, ExpectedChange expected) {
        boolean shown = expected == ExpectedChange.SHOWN && !state.schedule().forced();
        return (!shown && copyMs < wantedMs())
                || (copyMs < beganMs && copyMs <= state.schedule().postedMs())
                || (copyMs < state.firstDoubtMs() && state.firstDoubtMs() <= beganMs);
    }

    /** Whether a change that the probe reported, and that this read lacks, is worth another read. */
    boolean hasRereadsLeft() {
        // On a busy board each read has a new trigger, which gets rereads of its own.
        return rereads().count() < (state.schedule().isTriggered() ? 2L : 1L) * MOST_REREADS_FOR_A_PROBE;
    }

    /** Schedules another read, after a wait that doubles each time. */
    PollUpdate reread(boolean tooOld, String route) {
        long done = rereads().count();
        long doublings = Math.min(Math.max(done, 0), tooOld ? 20 : MOST_REREADS_FOR_A_PROBE - 1);
        Duration wait = Durations.min(Duration.ofSeconds(1L << doublings), longestWait);
        boolean warn = tooOld && done + 1 >= WARN_AT_REREAD;
        String warning = warn ? "a cache keeps serving an old copy of " + route + ", so changes are late" : "";
        return rereads().again(state.msAfter(wait), wantedMs(), warning);
    }

    /** The copy must have been made since this time to show what the read was asked for. */
    private long wantedMs() {
        return rereads()
                .wantedMs()
                .orElse(state.schedule().isTriggered() || state.schedule().forced() ? beganMs : 0);
    }

    private RereadState rereads() {
        return state.schedule().rereads();
    }
}
