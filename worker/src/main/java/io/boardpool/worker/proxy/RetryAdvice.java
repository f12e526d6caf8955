package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.status.PoolStatus;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Services;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says truthfully when a request that got no permit would get one. */
record RetryAdvice(Services services, Duration maxWait) {
    /** For a pause or a fault, whose end only an operator knows. */
    private static final Duration GUESS = Duration.ofSeconds(60);

    Duration when(Method method) {
        return when(method, services.status());
    }

    ApiException withdrawn(Method method, @Nullable String postId) {
        if (services.waiters().isClosed()) {
            return new ApiException(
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
        return new ApiException(
                429,
                "Not sent within " + Durations.format(maxWait) + " and withdrawn, because " + why + ".",
                when(method, status),
                postId);
    }

    /** {@code fault} is why Redis refuses the pool's calls. */
    static ApiException notSent(String fault, @Nullable String postId) {
        return new ApiException(
                503, "Not sent and withdrawn. The pool's Redis refused a call: " + fault + ".", GUESS, postId);
    }

    /** For a request that had its permit. {@code advice} ends the text. */
    ApiException unanswered(Method method, Outcome outcome, String advice) {
        int status = services.waiters().isClosed() ? 503 : outcome instanceof Outcome.Lost ? 504 : 502;
        return new ApiException(
                status, "The board gave no usable answer: " + outcome.describe() + "." + advice, when(method), null);
    }

    /** An agent's posts keep their order, so a free permit is of no use before the read-back. */
    ApiException behindDoubt(Instant until, String postId) {
        PoolStatus status = services.status();
        return new ApiException(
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
