package io.boardpool.worker.proxy;

import io.boardpool.common.PostState;
import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.outbox.ReplyLimit;
import io.boardpool.coordinator.proxy.CallTicket;
import io.boardpool.coordinator.proxy.ProxiedPosts;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.OneShotBody;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.proxy.ProxyProfile.DirectCall;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.Caller;
import io.boardpool.worker.service.MemoryLimit;
import io.boardpool.worker.service.Services;
import io.boardpool.worker.service.WaiterLimit.Waiter;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends a write straight to the board, once, with a POST permit. It does not pass through the outbox: it may be only a
 * read, so an equal one is no duplicate, and the pool could not look for it on the board.
 */
record ForwardedCalls(Upstream upstream, ProxiedPosts proxiedPosts, ReplyLimit replies) {
    private static final Logger LOG = LoggerFactory.getLogger(ForwardedCalls.class);

    /** Waits until there is both a permit and memory for the answer, and holds no memory meanwhile. */
    ProxyAnswer call(ProxyRequest request, DirectCall call, OneShotBody body, MemoryLimit.Share memory) {
        String agent = agentOf(request, call);
        Charge charge = upstream.charge(request, call.writes());
        String kind = Digests.of(request.path(), call.name());
        BoardRequest post = BoardRequest.write(
                        request.caller().name(),
                        request.verb(),
                        request.target(),
                        upstream.headersForBoard(request),
                        body)
                .withVerbatim(upstream.profile().isVerbatim());
        try (Waiter waiter = upstream.startWaiting(request);
                CallTicket ticket = new CallTicket(
                        upstream.gateway().budget(),
                        post.caller(),
                        charge.account(),
                        call.writes(),
                        new CallTicket.Call(agent, call.mayWrite(), request.priority(), call.repliesTo(), replies))) {
            Duration leastWait = Duration.ZERO;
            while (true) {
                OptionalInt maxBody = upstream.sizes().tryReserve(kind, AnswerSizes.Need.CALL, memory);
                Duration pause = CallTicket.ASK_AGAIN;
                if (maxBody.isPresent()) {
                    Grant grant = tryAcquire(ticket);
                    if (grant instanceof Grant.Granted granted) {
                        BoardAnswer answer = send(
                                post.withMaxBody(maxBody.getAsInt()), granted.permit(), ticket, call, charge, kind);
                        memory.shrinkTo(answer.body().length);
                        return upstream.toCaller(answer, request, charge);
                    }
                    memory.shrinkTo(0);
                    Grant.Denied denied = (Grant.Denied) grant;
                    leastWait = denied.estimate();
                    if (denied.reason() == Grant.Reason.SHARE && leastWait.compareTo(waiter.remaining()) > 0) {
                        throw RetryAdvice.shareUsed(leastWait, null);
                    }
                    pause = Durations.min(leastWait, pause);
                }
                if (!waiter.sleep(pause)) {
                    throw maxBody.isEmpty()
                            ? MemoryLimit.exhausted()
                            : upstream.advice().withdrawn(charge, leastWait, null);
                }
            }
        }
    }

    /** The agent of the caller's token, or else the first that the call names; or empty. Refuses what must not go out. */
    private String agentOf(ProxyRequest request, DirectCall call) {
        Caller caller = request.caller();
        call.authors().forEach(caller::requireToBe);
        List<String> agents = caller.agent().isEmpty() ? call.authors() : List.of(caller.agent());
        Services services = upstream.services();
        if (call.mayWrite()
                && agents.stream().anyMatch(agent -> services.fleet().of(agent).review())) {
            throw new ApiException(
                    403,
                    "Not sent: a person reviews this agent's writes, and the proxy cannot hold this one for review."
                            + " Send it to /v1/boards/" + services.board() + "/posts.");
        }
        return agents.stream()
                .filter(agent -> agent.length() <= 256)
                .findFirst()
                .orElse("");
    }

    private static Grant tryAcquire(CallTicket ticket) {
        try {
            return ticket.tryAcquire();
        } catch (CallTicket.RefusedException refused) {
            throw new ApiException(403, "Not sent: " + refused.getMessage() + ".");
        }
    }

    private BoardAnswer send(
            BoardRequest post, Permit permit, CallTicket ticket, DirectCall call, Charge charge, String kind) {
        Outcome outcome = upstream.gateway().post(permit, post, any -> {});
        boolean mayHaveWritten = call.mayWrite() && mayHaveActed(outcome);
        record(ticket, permit, resultOf(call, outcome), mayHaveWritten);
        if (outcome instanceof Outcome.Answered answer) {
            return BoardAnswer.of(answer, post, permit);
        }
        if (Upstream.isTooLarge(outcome)) {
            upstream.sizes().overflowed(kind, post.maxBodyBytes());
            if (!mayHaveWritten && post.maxBodyBytes() < AnswerSizes.LARGEST) {
                throw MemoryLimit.exhausted();
            }
        }
        String warning = mayHaveWritten ? " It may have carried out the call, so look before you repeat it." : "";
        throw upstream.advice().unanswered(charge, outcome, warning);
    }

    private static boolean mayHaveActed(Outcome outcome) {
        return outcome instanceof Outcome.Answered answer
                ? answer.status() / 100 != 4
                : !(outcome instanceof Outcome.NotSent);
    }

    private PostState resultOf(DirectCall call, Outcome outcome) {
        if (outcome instanceof Outcome.Answered answer && answer.status() < 400) {
            return call.mayWrite() && upstream.profile().isRefusal(answer.body()) ? PostState.FAILED : PostState.SENT;
        }
        return mayHaveActed(outcome) ? PostState.UNKNOWN : PostState.FAILED;
    }

    private void record(CallTicket ticket, Permit permit, PostState result, boolean mayHaveWritten) {
        try {
            if (mayHaveWritten) {
                proxiedPosts.answeredDirectly();
            }
            ticket.finish(permit, result);
        } catch (RedisUnavailableException e) {
            // The answer matters more: it may hold a secret that the board shows only once.
            LOG.debug("Could not record a call.", e);
        }
    }
}
