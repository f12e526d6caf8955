package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.LimitRule;
import io.boardpool.coordinator.budget.PublishedRulesStore;
import io.boardpool.coordinator.budget.RateLimitConfig;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.board.Robots;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Services;
import io.boardpool.worker.service.WaiterLimit;
import java.util.List;
import java.util.Map;

/** The board as the proxy reaches it, and what all kinds of forwarded request share on their way. */
record Upstream(
        ProxyProfile profile,
        Services services,
        Gateway gateway,
        PublishedRulesStore publishedRules,
        CallerAccounts accounts,
        AnswerSizes sizes,
        BoardLinks links,
        RetryAdvice advice) {

    BoardRedis redis() {
        return gateway.budget().redis();
    }

    /** Starts the caller's wait of {@code --max-wait}. */
    WaiterLimit.Waiter startWaiting(ProxyRequest request) {
        return services.waiters().enter(request.caller(), advice.maxWait());
    }

    Map<String, String> headersForBoard(ProxyRequest request) {
        return profile.isVerbatim() ? request.verbatimHeaders() : request.headersWithoutValidator();
    }

    /** Refuses a request that no limit binds. {@code writes} are the names of those that it may be. */
    Charge charge(ProxyRequest request, List<String> writes) {
        Method method = request.isRead() ? Method.GET : Method.POST;
        Charge charge = new Charge(method, accounts.of(request), writes);
        RateLimitConfig limits = gateway.budget().rateLimits();
        if (charge.writeNames().stream().noneMatch(write -> limits.limits(method, write))) {
            String kind = LimitRule.kindOf(method);
            throw new ApiException(
                    403,
                    "Not sent: the pool has no limit for a " + kind + ", and sends nothing without one."
                            + " Start it with one, such as --limit " + kind + "=30/1m.");
        }
        return charge;
    }

    /** Hands the gateway the robots.txt that the leader last stored, and returns it. */
    Robots refreshRobots() {
        String text = publishedRules.robots();
        if (!gateway.robots().digest().equals(Digests.of(text))) {
            gateway.obey(new Robots(text));
        }
        return gateway.robots();
    }

    void checkRobots(BoardRequest read) {
        if (read.ignoresRobots()) {
            return;
        }
        refreshRobots();
        if (!gateway.allows(read)) {
            throw new ApiException(403, "The board's robots.txt disallows this path, so the pool does not fetch it.");
        }
    }

    /** An answer is unusable either for its size or because it is a redirect, and the status tells which. */
    static boolean isTooLarge(Outcome outcome) {
        return outcome instanceof Outcome.Unusable unusable && unusable.status() / 100 == 2;
    }

    /** After a slow-down the pool's hold decides when a request can go, and it is at least as long as the board's wait. */
    ProxyAnswer toCaller(BoardAnswer answer, ProxyRequest request, Charge charge) {
        ProxyAnswer passed = links.rewrite(answer, request);
        boolean keepsItsOwn =
                profile.isVerbatim() && !answer.header("retry-after").isEmpty();
        return (answer.status() == 429 || answer.status() == 503) && !keepsItsOwn
                ? passed.with(
                        "retry-after", advice.retryAfter(charge).plusMillis(999).toSeconds())
                : passed;
    }
}
