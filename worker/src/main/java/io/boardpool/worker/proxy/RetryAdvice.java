package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.redis.RedisRefusedException;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.status.PoolStatus;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Services;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The answers that the pool gives in place of the board's: what became of a request, and when to try again. */
record RetryAdvice(Services services, Duration maxWait) {
    /** For a pause or a fault, whose end only an operator knows. */
    private static final Duration GUESS = Duration.ofSeconds(60);

    /** When a permit will be free, as things stand. */
    Duration retryAfter(Charge charge) {
        return retryAfter(charge, services.status());
    }

    /** {@code leastWait} is what the budget last said. The status lists only some of the accounts. */
    ApiException withdrawn(Charge charge, Duration leastWait, @Nullable String postId) {
        if (services.waiters().isClosed()) {
            String detail = "This worker is stopping, and the request was not sent. Try again.";
            return new ApiException(503, detail, Duration.ofSeconds(1), postId);
        }
        Optional<String> fault = services.inspector().latestFault();
        if (fault.isPresent()) {
            return notSent(fault.get(), postId);
        }
        PoolStatus status = services.status();
        String why = charge.writeNames().stream()
                .flatMap(write -> status.holdsOn(charge.method(), charge.account(), write).stream())
                .map(hold -> "the pool is held (" + hold.kind() + ")")
                .findFirst()
                .orElse("the pool's " + charge.method() + " budget is in use");
        String detail = "Not sent within " + Durations.format(maxWait) + " and withdrawn, because " + why + ".";
        return new ApiException(429, detail, Durations.max(retryAfter(charge, status), leastWait), postId);
    }

    static ApiException shareUsed(Duration wait, @Nullable String postId) {
        Duration whole = Duration.ofSeconds(wait.plusMillis(999).toSeconds());
        String detail =
                "Not sent: this agent has used its share of the board. Try again in " + Durations.format(whole) + ".";
        return new ApiException(429, detail, whole, postId);
    }

    /** {@code fault} is why Redis refuses the pool's calls. */
    static ApiException notSent(String fault, @Nullable String postId) {
        String detail = "Not sent and withdrawn. The pool's Redis refused a call: " + fault + ".";
        return new ApiException(503, detail, GUESS, postId);
    }

    /** For a request that had its permit. {@code warning} ends the text. */
    ApiException unanswered(Charge charge, Outcome outcome, String warning) {
        int status = services.waiters().isClosed() ? 503 : outcome instanceof Outcome.Lost ? 504 : 502;
        String detail = "The board gave no usable answer: " + outcome.describe() + "." + warning;
        return new ApiException(status, detail, retryAfter(charge), null);
    }

    ApiException copyLacksPost() {
        String detail = "The pool's copy lacks a post that was just made, and the board could not be read in time."
                + " Try again, or send 'Cache-Control: max-stale' to take the copy as it is.";
        return new ApiException(503, detail, retryAfter(Charge.of(Method.GET)), null);
    }

    ApiException postLater(int status, String detail, String postId) {
        return new ApiException(status, detail, retryAfter(Charge.of(Method.POST)), postId);
    }

    /** An agent's posts keep their order, so a free permit is of no use before the read-back. */
    ApiException behindDoubt(Instant until, String postId) {
        PoolStatus status = services.status();
        Duration wait =
                Durations.max(retryAfter(Charge.of(Method.POST), status), Duration.between(status.asOf(), until));
        String detail = "Not sent and withdrawn, because an earlier post of this agent is in doubt.";
        return new ApiException(429, detail, wait, postId);
    }

    ApiException postInDoubt(String postId) {
        String detail = "The post may or may not have reached the board, and the pool will look into it."
                + " Do not post it again in other words; see " + services.routeOfPost(postId) + ".";
        return new ApiException(504, detail, null, postId);
    }

    ApiException postOutcomeUnknown(String postId, RedisUnavailableException failure) {
        String why = failure instanceof RedisRefusedException refused
                ? "its Redis refused a call: " + refused.detail()
                : "it cannot reach its Redis";
        String detail = "The pool cannot tell whether the post was sent, because " + why + ". See "
                + services.routeOfPost(postId) + ", and post it again only if that says cancelled.";
        return new ApiException(504, detail, null, postId);
    }

    private static Duration retryAfter(Charge charge, PoolStatus status) {
        long ahead = charge.method() == Method.GET
                ? status.readsWaiting() + (status.poll().idle() ? 0 : Budget.POLLER_RESERVE)
                : status.posts().byAgent().size();
        return charge.writeNames().stream()
                .map(write -> status.expectedWait(charge.method(), ahead, charge.account(), write)
                        .orElse(GUESS))
                .reduce(Duration.ofSeconds(1), Durations::max);
    }
}
