package io.boardpool.worker.poll;

import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A probe or a read gave nothing usable. */
public final class PollFailure extends Exception {
    /** Null if the board answered with a 200, but not with what was asked for. */
    private final transient @Nullable Outcome outcome;

    public PollFailure(String what) {
        super(what);
        this.outcome = null;
    }

    PollFailure(BoardRequest request, Outcome outcome) {
        super(request + ": " + outcome.describe());
        this.outcome = outcome;
    }

    /** True for a 429, a 5xx or a network failure, for which the gateway has started a hold. */
    static boolean holdsThePool(Outcome outcome) {
        return outcome instanceof Outcome.Answered answer
                ? answer.callsForBackoff()
                : !(outcome instanceof Outcome.Unusable);
    }

    boolean heldThePool() {
        return outcome != null && holdsThePool(outcome);
    }

    /** Whether the board answered with an error that meets the condition. */
    boolean isAnswer(Predicate<Outcome.Answered> condition) {
        return outcome instanceof Outcome.Answered answer && condition.test(answer);
    }
}
