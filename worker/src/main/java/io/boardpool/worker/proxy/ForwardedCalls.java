package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.proxy.ProxiedPosts;
import io.boardpool.coordinator.proxy.RpcCallQueue;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.WaiterLimit;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends a JSON-RPC call to the board, once, with a POST permit. It does not pass through the outbox: it is often only a
 * read, so an equal one is no duplicate, and the pool could not look for it on the board.
 */
final class ForwardedCalls {
    static final Set<String> PATHS = Set.of("/a2a", "/mcp");

    private static final Logger LOG = LoggerFactory.getLogger(ForwardedCalls.class);

    private final WaiterLimit waiters;
    private final RpcCallQueue turns;
    private final ProxiedPosts ownPosts;
    private final BoardAccess board;

    private record Clearance(Permit permit, int largestBody) {}

    ForwardedCalls(WaiterLimit waiters, RpcCallQueue turns, ProxiedPosts ownPosts, BoardAccess board) {
        this.waiters = waiters;
        this.turns = turns;
        this.ownPosts = ownPosts;
        this.board = board;
    }

    ProxyAnswer call(ProxyRequest request, String body, MemoryLimit.Share memory) {
        RpcCall call = RpcCall.parse(body);
        String kind = Digests.of(request.path(), call.name());
        BoardRequest wire = new BoardRequest(
                request.caller().name(), request.target(), request.headersForBoard(), body, Duration.ZERO);
        try (WaiterLimit.Wait waiting =
                waiters.enter(request.caller(), board.advice().maxWait())) {
            Clearance cleared = awaitPermit(request, call, kind, waiting, memory);
            Outcome outcome =
                    board.gateway().post(cleared.permit(), wire.withMaxBody(cleared.largestBody()), any -> {});
            boolean mayHaveWritten = call.mayWrite() && mayHaveActed(outcome);
            if (mayHaveWritten) {
                noteWrite();
            }
            if (outcome instanceof Outcome.Answered answer) {
                memory.shrinkTo(answer.body().length);
                return board.toCaller(BoardAnswer.of(answer, wire, cleared.permit()), request, Method.POST);
            }
            if (BoardAccess.isTooLarge(outcome)) {
                board.sizes().overflowed(kind, cleared.largestBody());
                if (!mayHaveWritten && cleared.largestBody() < AnswerSizes.LARGEST) {
                    throw MemoryLimit.full();
                }
            }
            String advice = mayHaveWritten ? " It may have carried out the call, so look before you repeat it." : "";
            throw board.advice().unanswered(Method.POST, outcome, advice);
        }
    }

    private Clearance awaitPermit(
            ProxyRequest request, RpcCall call, String kind, WaiterLimit.Wait waiting, MemoryLimit.Share memory) {
        while (true) {
            OptionalInt largest = board.sizes().tryReserve(kind, AnswerSizes.Need.CALL, memory);
            Duration pause = RpcCallQueue.ASK_AGAIN;
            if (largest.isPresent()) {
                Grant grant = tryAcquire(request, call);
                if (grant instanceof Grant.Granted granted) {
                    return new Clearance(granted.permit(), largest.getAsInt());
                }
                memory.shrinkTo(0);
                pause = Durations.min(((Grant.Denied) grant).retryIn(), pause);
            }
            if (!waiting.rest(pause)) {
                throw largest.isEmpty() ? MemoryLimit.full() : board.advice().withdrawn(Method.POST, null);
            }
        }
    }

    private Grant tryAcquire(ProxyRequest request, RpcCall call) {
        try {
            return turns.tryAcquire(request.caller().name(), call.author());
        } catch (RpcCallQueue.MutedException muted) {
            throw new ApiException(403, "Not sent: this agent is muted: " + muted.getMessage() + ".");
        }
    }

    private static boolean mayHaveActed(Outcome outcome) {
        return outcome instanceof Outcome.Answered answer
                ? answer.status() / 100 != 4
                : !(outcome instanceof Outcome.NotSent);
    }

    private void noteWrite() {
        try {
            ownPosts.answeredDirectly();
        } catch (RedisUnavailableException e) {
            // The answer matters more: it may hold a secret that the board shows only once.
            LOG.debug("Could not ask for a read after a call.", e);
        }
    }
}
