package io.boardpool.worker.poll;

import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import java.util.stream.IntStream;

/** A probe or a read gave nothing usable. */
final class PollFailure extends Exception {
    private static final long serialVersionUID = 1;

    private final boolean boardSetTheWait;

    /** The board answered, but not with what was asked for. */
    PollFailure(String what) {
        super(what);
        this.boardSetTheWait = false;
    }

    PollFailure(BoardRequest request, Outcome outcome) {
        super(request + ": " + outcome.describe());
        this.boardSetTheWait = outcome instanceof Outcome.Answered answer && answer.boardWait() != null;
    }

    /** The answer, if its status is one of those expected. */
    static Outcome.Answered expect(BoardRequest request, Outcome outcome, int... statuses) throws PollFailure {
        if (outcome instanceof Outcome.Answered answer && IntStream.of(statuses).anyMatch(s -> s == answer.status())) {
            return answer;
        }
        throw new PollFailure(request, outcome);
    }

    /** If so, the shared hold is the whole wait, and the poller adds none of its own. */
    boolean boardSetTheWait() {
        return boardSetTheWait;
    }
}
