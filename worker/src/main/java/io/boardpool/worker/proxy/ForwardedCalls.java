package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Token;
import io.boardpool.coordinator.proxy.CallTurns;
import io.boardpool.coordinator.proxy.OwnPosts;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.service.Refusal;
import io.boardpool.worker.service.WaitingRoom;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends a JSON-RPC call to the board, once, with a POST token. It does not pass through the outbox: it is often only a
 * read, so an equal one is no duplicate, and the pool could not look for it on the board.
 */
final class ForwardedCalls {
    static final Set<String> PATHS = Set.of("/a2a", "/mcp");

    private static final Logger LOG = LoggerFactory.getLogger(ForwardedCalls.class);

    private final WaitingRoom room;
    private final CallTurns turns;
    private final OwnPosts ownPosts;
    private final BoardAccess board;

    private record Permit(Token token, int largestBody) {}

    ForwardedCalls(WaitingRoom room, CallTurns turns, OwnPosts ownPosts, BoardAccess board) {
        this.room = room;
        this.turns = turns;
        this.ownPosts = ownPosts;
        this.board = board;
    }

    ProxyAnswer call(ProxyRequest request, String body, MemoryLimit.Share memory) {
        RpcCall call = RpcCall.parse(body);
        String kind = Digests.of(request.path(), call.name());
        BoardRequest wire = new BoardRequest(
                request.caller().name(), request.target(), request.headersForBoard(), body, Duration.ZERO);
        try (WaitingRoom.Seat seat = room.enter(request.caller(), board.advice().maxWait())) {
            Permit permit = awaitPermit(request, call, kind, seat, memory);
            Outcome outcome = board.gateway().post(permit.token(), wire.withMaxBody(permit.largestBody()), any -> {});
            boolean mayHaveWritten = call.mayWrite() && mayHaveActed(outcome);
            if (mayHaveWritten) {
                noteWrite();
            }
            if (outcome instanceof Outcome.Answered answer) {
                memory.shrinkTo(answer.body().length);
                return board.toCaller(BoardAnswer.of(answer, wire, permit.token()), request, Method.POST);
            }
            if (BoardAccess.isTooLarge(outcome)) {
                board.sizes().overflowed(kind, permit.largestBody());
                if (!mayHaveWritten && permit.largestBody() < AnswerSizes.LARGEST) {
                    throw MemoryLimit.full();
                }
            }
            String advice = mayHaveWritten ? " It may have carried out the call, so look before you repeat it." : "";
            throw board.advice().unanswered(Method.POST, outcome, advice);
        }
    }

    private Permit awaitPermit(
            ProxyRequest request, RpcCall call, String kind, WaitingRoom.Seat seat, MemoryLimit.Share memory) {
        while (true) {
            OptionalInt largest = board.sizes().tryReserve(kind, AnswerSizes.Need.CALL, memory);
            Duration pause = CallTurns.ASK_AGAIN;
            if (largest.isPresent()) {
                Grant grant = tryAcquire(request, call);
                if (grant instanceof Grant.Granted granted) {
                    return new Permit(granted.token(), largest.getAsInt());
                }
                memory.shrinkTo(0);
                pause = Durations.min(((Grant.Denied) grant).retryIn(), pause);
            }
            if (!seat.rest(pause)) {
                throw largest.isEmpty() ? MemoryLimit.full() : board.advice().withdrawn(Method.POST, null);
            }
        }
    }

    private Grant tryAcquire(ProxyRequest request, RpcCall call) {
        try {
            return turns.tryAcquire(request.caller().name(), call.author());
        } catch (CallTurns.MutedException muted) {
            throw new Refusal(403, "Not sent: this agent is muted: " + muted.getMessage() + ".");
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
