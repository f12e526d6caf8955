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
        this.done = Note.REREADS.number(state);
    }

    /** A cache can keep one validator for ever, and a post that a read wrongly lacks is sent twice. */
    boolean mayUseValidators() {
        return done < 2 && state.firstDoubtMs() > beganMs && Note.NO_VALIDATORS_UNTIL_MS.number(state) <= beganMs;
    }

    /** Whether to ask caches to check with the board. */
    boolean bypassesCaches() {
        return done > 0 || !mayUseValidators() || Note.POSTED_MS.number(state) > Note.COMPLETE_READ_MS.number(state);
    }

    /** After a read that was dropped, because its copy may be older than the stored one. */
    void afterOlderCopy(Notes notes) {
        again(true, notes);
    }

    /**
     * After a read that was published. Returns whether the wait for what the probe told of is over.
     *
     * @param copyMs the copy has all that happened before this time
     */
    boolean after(long copyMs, ExpectedChange expected, Notes notes) {
        boolean shown = expected == ExpectedChange.SHOWN && !Note.FORCE_READ.isIn(state);
        boolean tooOld = (!shown && copyMs < wantedMs())
                || (copyMs < beganMs && copyMs <= Note.POSTED_MS.number(state))
                || (copyMs < state.firstDoubtMs() && state.firstDoubtMs() <= beganMs);
        // On a busy board each read has a new trigger, which deserves a reread of its own.
        long most = state.schedule().isTriggered() ? 2 * MOST_FOR_A_PROBE : MOST_FOR_A_PROBE;
        boolean missing = expected == ExpectedChange.MISSING && (tooOld || done < most);
        if (tooOld || missing) {
            again(tooOld, notes);
        } else {
            notes.clear(Note.REREADS, Note.REREAD_MS, Note.REREAD_FOR_MS, Note.CACHE_WARNING);
        }
        return !missing;
    }

    /** The copy must have been made since this time to show what the read was asked for. */
    private long wantedMs() {
        if (Note.REREAD_FOR_MS.isIn(state)) {
            return Note.REREAD_FOR_MS.number(state);
        }
        return state.schedule().isTriggered() || Note.FORCE_READ.isIn(state) ? beganMs : 0;
    }

    private void again(boolean tooOld, Notes notes) {
        long doublings = Math.min(Math.max(done, 0), tooOld ? 20 : MOST_FOR_A_PROBE - 1);
        notes.set(Note.REREADS, done + 1)
                .set(Note.REREAD_MS, state.nowMs() + Math.min(1000L << doublings, longestWait.toMillis()))
                .set(Note.REREAD_FOR_MS, wantedMs() > 0 ? wantedMs() : "")
                .set(
                        Note.CACHE_WARNING,
                        tooOld && done + 1 >= WARN_AT
                                ? "a cache keeps serving an old copy of /board.json, so changes are late"
                                : "");
    }
}
