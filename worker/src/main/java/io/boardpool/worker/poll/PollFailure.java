package io.boardpool.worker.poll;

import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import java.util.stream.IntStream;

/** A probe or a read gave nothing usable. */
public final class PollFailure extends Exception {
    private static final long serialVersionUID = 1;

    private final int status;
    private final boolean heldThePool;
    private final boolean boardSetTheWait;
    private final boolean turnedAway;

    /** The board answered, but not with what was asked for. */
    PollFailure(String what) {
        super(what);
        this.status = 200;
        this.heldThePool = false;
        this.boardSetTheWait = false;
        this.turnedAway = false;
    }

    PollFailure(BoardRequest request, Outcome outcome) {
        super(request + ": " + outcome.describe());
        Outcome.Answered answer = outcome instanceof Outcome.Answered whole ? whole : null;
        this.status = answer == null ? 0 : answer.status();
        this.heldThePool = answer == null ? !(outcome instanceof Outcome.Unusable) : answer.callsForBackoff();
        this.boardSetTheWait = answer != null && answer.boardWait() != null;
        this.turnedAway = answer != null && answer.isTurnedAway();
    }

    /** The answer, if its status is one of those expected. */
    static Outcome.Answered expect(BoardRequest request, Outcome outcome, int... statuses) throws PollFailure {
        if (outcome instanceof Outcome.Answered answer && IntStream.of(statuses).anyMatch(s -> s == answer.status())) {
            return answer;
        }
        throw new PollFailure(request, outcome);
    }

    /** The status of the whole answer, or 0 if there was none. */
    int status() {
        return status;
    }

    /** True for a 429, a 5xx or a network failure, which the shared backoff has already heard of. */
    boolean heldThePool() {
        return heldThePool;
    }

    boolean boardSetTheWait() {
        return boardSetTheWait;
    }

    /** See {@link Outcome.Answered#isTurnedAway}. */
    boolean turnedAway() {
        return turnedAway;
    }
}
