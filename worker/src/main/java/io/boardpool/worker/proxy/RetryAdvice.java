package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.status.PoolStatus;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.service.Refusal;
import io.boardpool.worker.service.Services;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says truthfully when a request that got no token would get one. */
record RetryAdvice(Services services, Duration maxWait) {
    /** For a pause or a fault, whose end only an operator knows. */
    private static final Duration GUESS = Duration.ofSeconds(60);

    Duration when(Method method) {
        return when(method, services.status());
    }

    Refusal withdrawn(Method method, @Nullable String postId) {
        if (services.room().isClosed()) {
            return new Refusal(
                    503,
                    "This worker is stopping, and the request was not sent. Try again.",
                    Duration.ofSeconds(1),
                    postId);
        }
        Optional<String> fault = services.inspector().latestFault();
        if (fault.isPresent()) {
            return notSent(fault.get(), postId);
        }
        PoolStatus status = services.status();
        String why = status.holds().stream()
                .filter(hold -> hold.methods().contains(method))
                .map(hold -> "the pool is held (" + hold.kind() + ")")
                .findFirst()
                .orElse("the pool's " + method + " budget is in use");
        return new Refusal(
                429,
                "Not sent within " + Durations.format(maxWait) + " and withdrawn, because " + why + ".",
                when(method, status),
                postId);
    }

    /** {@code fault} is why Redis refuses the pool's calls. */
    static Refusal notSent(String fault, @Nullable String postId) {
        return new Refusal(
                503, "Not sent and withdrawn. The pool's Redis refused a call: " + fault + ".", GUESS, postId);
    }

    /** For a request that had its token. {@code advice} ends the text. */
    Refusal unanswered(Method method, Outcome outcome, String advice) {
        int status = services.room().isClosed() ? 503 : outcome instanceof Outcome.Lost ? 504 : 502;
        return new Refusal(
                status, "The board gave no usable answer: " + outcome.describe() + "." + advice, when(method), null);
    }

    /** An agent's posts keep their order, so a free token is of no use before the read-back. */
    Refusal behindDoubt(Instant until, String postId) {
        PoolStatus status = services.status();
        return new Refusal(
                429,
                "Not sent and withdrawn, because an earlier post of this agent is in doubt.",
                Durations.max(when(Method.POST, status), Duration.between(status.asOf(), until)),
                postId);
    }

    private static Duration when(Method method, PoolStatus status) {
        long ahead = method == Method.GET
                ? status.readsWaiting() + Budget.POLLER_RESERVE
                : status.posts().byAgent().size();
        return Durations.max(status.expectedWait(method, ahead).orElse(GUESS), Duration.ofSeconds(1));
    }
}
