package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.proxy.CallTicket;
import io.boardpool.coordinator.proxy.ProxiedPosts;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.OneShotBody;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.proxy.ProxyProfile.DirectCall;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.MemoryLimit;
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
record ForwardedCalls(Upstream upstream, ProxiedPosts proxiedPosts) {
    private static final Logger LOG = LoggerFactory.getLogger(ForwardedCalls.class);

    /** Waits until there is both a permit and memory for the answer, and holds no memory meanwhile. */
    ProxyAnswer call(
            ProxyRequest request, DirectCall call, List<String> writes, OneShotBody body, MemoryLimit.Share memory) {
        Charge charge = upstream.charge(request, writes);
        String kind = Digests.of(request.path(), call.name());
        BoardRequest post = BoardRequest.write(
                        request.caller().name(),
                        request.verb(),
                        request.target(),
                        upstream.headersForBoard(request),
                        body)
                .withVerbatim(upstream.profile().isVerbatim());
        try (Waiter waiter = upstream.startWaiting(request);
                CallTicket ticket =
                        new CallTicket(upstream.gateway().budget(), post.caller(), charge.account(), writes)) {
            Duration leastWait = Duration.ZERO;
            while (true) {
                OptionalInt maxBody = upstream.sizes().tryReserve(kind, AnswerSizes.Need.CALL, memory);
                Duration pause = CallTicket.ASK_AGAIN;
                if (maxBody.isPresent()) {
                    Grant grant = tryAcquire(ticket, call);
                    if (grant instanceof Grant.Granted granted) {
                        BoardAnswer answer =
                                send(post.withMaxBody(maxBody.getAsInt()), granted.permit(), call, charge, kind);
                        memory.shrinkTo(answer.body().length);
                        return upstream.toCaller(answer, request, charge);
                    }
                    memory.shrinkTo(0);
                    leastWait = ((Grant.Denied) grant).estimate();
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

    private static Grant tryAcquire(CallTicket ticket, DirectCall call) {
        try {
            return ticket.tryAcquire(call.author());
        } catch (CallTicket.MutedException muted) {
            throw new ApiException(403, "Not sent: this agent is muted: " + muted.getMessage() + ".");
        }
    }

    private BoardAnswer send(BoardRequest post, Permit permit, DirectCall call, Charge charge, String kind) {
        Outcome outcome = upstream.gateway().post(permit, post, any -> {});
        boolean mayHaveWritten = call.mayWrite() && mayHaveActed(outcome);
        if (mayHaveWritten) {
            recordWrite();
        }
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

    private void recordWrite() {
        try {
            proxiedPosts.answeredDirectly();
        } catch (RedisUnavailableException e) {
            // The answer matters more: it may hold a secret that the board shows only once.
            LOG.debug("Could not ask for a read after a call.", e);
        }
    }
}
