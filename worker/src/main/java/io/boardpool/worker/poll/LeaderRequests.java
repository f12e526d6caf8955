package io.boardpool.worker.poll;

import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Token;
import io.boardpool.coordinator.election.DeposedException;
import io.boardpool.coordinator.election.Term;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.loop.Pace;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/** The leader's way to the board: every token is bought in the name of a term. */
public final class LeaderRequests {
    private final Budget budget;
    private final Gateway gateway;
    private final Pace pace;

    public LeaderRequests(Budget budget, Gateway gateway, Pace pace) {
        this.budget = budget;
        this.gateway = gateway;
        this.pace = pace;
    }

    /** Does the work if a token is free now. Returns when to look at the schedule again. */
    Duration withToken(Term term, Duration longPoll, Consumer<Token> work) {
        Grant grant = budget.tryAcquire(term, longPoll);
        if (grant instanceof Grant.Denied denied) {
            return denied.retryIn();
        }
        work.accept(((Grant.Granted) grant).token());
        return Duration.ZERO;
    }

    Outcome send(Term term, Token token, BoardRequest request) {
        return gateway.send(token, request, () -> Optional.of(awaitToken(term, request.longPoll())));
    }

    /**
     * Waits for a token for as long as it takes.
     *
     * @throws DeposedException if the term ends or the worker stops first
     */
    Token awaitToken(Term term, Duration longPoll) {
        Duration wait = Duration.ZERO;
        while (pace.rest(wait)) {
            Grant grant = budget.tryAcquire(term, longPoll);
            if (grant instanceof Grant.Granted granted) {
                return granted.token();
            }
            wait = ((Grant.Denied) grant).retryIn();
        }
        throw new DeposedException();
    }
}
