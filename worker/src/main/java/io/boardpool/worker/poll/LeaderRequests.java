package io.boardpool.worker.poll;

import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.budget.RateLimitConfig;
import io.boardpool.coordinator.election.NotLeaderException;
import io.boardpool.coordinator.election.Term;
import io.boardpool.worker.board.BoardClock;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.board.Robots;
import io.boardpool.worker.loop.RepeatingTask;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The leader's way to the board: every permit is bought in the name of a term. */
public final class LeaderRequests {
    private final Budget budget;
    private final Gateway gateway;
    private final RepeatingTask task;
    private final Executor background;
    private final Ticker ticker;

    public LeaderRequests(Budget budget, Gateway gateway, RepeatingTask task, Executor background, Ticker ticker) {
        this.background = background;
        this.ticker = ticker;
        this.budget = budget;
        this.gateway = gateway;
        this.task = task;
    }

    Ticker ticker() {
        return ticker;
    }

    RateLimitConfig rateLimits() {
        return budget.rateLimits();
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
        result.whenComplete((answer, failure) -> task.wake());
        return result;
    }

    /** Does the work if a permit is free now. Returns when to look at the schedule again. */
    Duration withPermit(Term term, Duration longPoll, Consumer<Permit> work) {
        Grant grant = budget.tryAcquire(term, longPoll);
        if (grant instanceof Grant.Denied denied) {
            return denied.retryIn();
        }
        work.accept(((Grant.Granted) grant).permit());
        return Duration.ZERO;
    }

    Outcome send(Term term, Permit permit, BoardRequest request) {
        return gateway.send(permit, request, () -> Optional.of(awaitPermit(term, request.longPoll())));
    }

    /**
     * Waits for a permit for as long as it takes.
     *
     * @throws NotLeaderException if the term ends or the worker stops first
     */
    Permit awaitPermit(Term term, Duration longPoll) {
        Duration wait = Duration.ZERO;
        while (task.rest(wait)) {
            Grant grant = budget.tryAcquire(term, longPoll);
            if (grant instanceof Grant.Granted granted) {
                return granted.permit();
            }
            wait = ((Grant.Denied) grant).retryIn();
        }
        throw new NotLeaderException();
    }
}
