package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.PollState;
import java.time.Duration;

/** Decides whether a read got what it was made for, and schedules another if a cache may have stood in the way. */
final class Rereads {
    /** What a probe told of may never show, as when it was removed at once. */
    private static final int MOST_FOR_A_PROBE = 4;

    private static final int WARN_AT = 3;

    private final PollState state;
    private final long beganMs;
    private final Duration longestWait;
    private final long done;

    /** {@code state} holds the reasons for the read that began at {@code beganMs}. */
    Rereads(PollState state, long beganMs, Duration longestWait) {
        this.state = state;
        this.beganMs = beganMs;
        this.longestWait = longestWait;
        this.done = PollField.REREADS.number(state);
    }

    /** A cache can keep one validator for ever, and a post that a read wrongly lacks is sent twice. */
    boolean mayUseValidators() {
        return done < 2 && state.firstDoubtMs() > beganMs && PollField.NO_VALIDATORS_UNTIL_MS.number(state) <= beganMs;
    }

    /** Whether to ask caches to check with the board. */
    boolean bypassesCaches() {
        return done > 0
                || !mayUseValidators()
                || PollField.POSTED_MS.number(state) > PollField.COMPLETE_READ_MS.number(state);
    }

    /** After a read that was dropped, because its copy may be older than the stored one. */
    void afterOlderCopy(PollUpdate notes) {
        again(true, notes);
    }

    /**
     * After a read that was published. Returns whether the wait for what the probe told of is over.
     *
     * @param copyMs the copy has all that happened before this time
     */
    boolean after(long copyMs, ExpectedChange expected, PollUpdate notes) {
        boolean shown = expected == ExpectedChange.SHOWN && !PollField.FORCE_READ.isIn(state);
        boolean tooOld = (!shown && copyMs < wantedMs())
                || (copyMs < beganMs && copyMs <= PollField.POSTED_MS.number(state))
                || (copyMs < state.firstDoubtMs() && state.firstDoubtMs() <= beganMs);
        // On a busy board each read has a new trigger, which deserves a reread of its own.
        long most = state.schedule().isTriggered() ? 2 * MOST_FOR_A_PROBE : MOST_FOR_A_PROBE;
        boolean missing = expected == ExpectedChange.MISSING && (tooOld || done < most);
        if (tooOld || missing) {
            again(tooOld, notes);
        } else {
            notes.clear(PollField.REREADS, PollField.REREAD_MS, PollField.REREAD_FOR_MS, PollField.CACHE_WARNING);
        }
        return !missing;
    }

    /** The copy must have been made since this time to show what the read was asked for. */
    private long wantedMs() {
        if (PollField.REREAD_FOR_MS.isIn(state)) {
            return PollField.REREAD_FOR_MS.number(state);
        }
        return state.schedule().isTriggered() || PollField.FORCE_READ.isIn(state) ? beganMs : 0;
    }

    private void again(boolean tooOld, PollUpdate notes) {
        long doublings = Math.min(Math.max(done, 0), tooOld ? 20 : MOST_FOR_A_PROBE - 1);
        notes.set(PollField.REREADS, done + 1)
                .set(PollField.REREAD_MS, state.nowMs() + Math.min(1000L << doublings, longestWait.toMillis()))
                .set(PollField.REREAD_FOR_MS, wantedMs() > 0 ? wantedMs() : "")
                .set(
                        PollField.CACHE_WARNING,
                        tooOld && done + 1 >= WARN_AT
                                ? "a cache keeps serving an old copy of /board.json, so changes are late"
                                : "");
    }
}
