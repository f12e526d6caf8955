package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.PublishedRulesStore;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.board.Robots;
import io.boardpool.worker.service.ApiException;

/** What forwarded reads and JSON-RPC calls have in common on their way to the board. */
record BoardAccess(
        Gateway gateway, PublishedRulesStore publishedRules, AnswerSizes sizes, BoardLinks links, RetryAdvice advice) {

    /** The robots.txt that the leader last stored, which the gateway obeys from then on. */
    Robots robots() {
        String text = publishedRules.robots();
        if (!gateway.robots().digest().equals(Digests.of(text))) {
            gateway.obey(new Robots(text));
        }
        return gateway.robots();
    }

    void checkRobots(BoardRequest read) {
        robots();
        if (!gateway.allows(read)) {
            throw new ApiException(403, "The board's robots.txt disallows this path, so the pool does not fetch it.");
        }
    }

    /** An answer that is unusable for any other reason is a redirect. */
    static boolean isTooLarge(Outcome outcome) {
        return outcome instanceof Outcome.Unusable unusable && unusable.status() / 100 == 2;
    }

    /** After a slow-down the pool's hold decides when a request can go, and it is at least as long as the board's wait. */
    ProxyAnswer toCaller(BoardAnswer answer, ProxyRequest request, Method method) {
        ProxyAnswer passed = links.throughProxy(answer, request);
        return answer.status() == 429 || answer.status() == 503
                ? passed.with("retry-after", advice.when(method).plusMillis(999).toSeconds())
                : passed;
    }
}
