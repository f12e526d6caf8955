package io.boardpool.worker.poll;

import io.boardpool.coordinator.budget.Allowance;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Token;
import io.boardpool.coordinator.election.DeposedException;
import io.boardpool.coordinator.election.Term;
import io.boardpool.worker.board.BoardClock;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.board.Robots;
import io.boardpool.worker.loop.Pace;
import io.boardpool.worker.loop.Threads;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The leader's way to the board: every token is bought in the name of a term. */
public final class LeaderRequests {
    private final Budget budget;
    private final Gateway gateway;
    private final Pace pace;
    private final ExecutorService background = Threads.onDemand("long-poll");

    public LeaderRequests(Budget budget, Gateway gateway, Pace pace) {
        this.budget = budget;
        this.gateway = gateway;
        this.pace = pace;
    }

    /** Waits for a cancelled long poll to be recorded. */
    public void drain(Duration most) {
        Threads.finish(background, most);
    }

    Allowance allowance() {
        return budget.allowance();
    }

    BoardClock clock() {
        return gateway.clock();
    }

    Robots robots() {
        return gateway.robots();
    }

    void obey(Robots robots) {
        gateway.obey(robots);
    }

    boolean allows(String target) {
        return gateway.allows(target);
    }

    /** Runs a long poll beside the loop, and wakes the loop when it ends. */
    @SuppressWarnings("FutureReturnValueIgnored") // The loop looks at the result itself.
    <T> CompletableFuture<T> inBackground(Supplier<T> request) {
        CompletableFuture<T> result = CompletableFuture.supplyAsync(request, background);
        result.whenComplete((answer, failure) -> pace.wake());
        return result;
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
