package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.budget.ReadTicket;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.WaiterLimit;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** One caller's read, which goes to the board once there is both a permit and memory for the answer. */
final class QueuedRead {
    private static final Duration SHORT_PAUSE = Duration.ofMillis(50);

    record Sent(Permit permit, BoardAnswer answer) {}

    private final BoardAccess board;
    private final BoardRequest wire;
    private final ReadTicket turn;
    private final WaiterLimit.Wait waiting;
    private final MemoryLimit.Share memory;
    private final BooleanSupplier needless;
    private final String identity;
    private Duration pause = SHORT_PAUSE;
    private boolean lacksMemory;

    /** The request's headers must be in a fixed order. {@code needless} ends the wait early. */
    QueuedRead(
            BoardAccess board,
            BoardRequest wire,
            ReadTicket turn,
            WaiterLimit.Wait waiting,
            MemoryLimit.Share memory,
            BooleanSupplier needless) {
        this.board = board;
        this.wire = wire;
        this.turn = turn;
        this.waiting = waiting;
        this.memory = memory;
        this.needless = needless;
        this.identity = Digests.of(
                wire.head() ? "HEAD" : "GET", wire.target(), wire.headers().toString());
    }

    /** The same for all reads that the board cannot tell apart. */
    String identity() {
        return identity;
    }

    boolean isWanted() {
        return !waiting.remaining().isZero();
    }

    /** Reserves memory for an answer that another caller has fetched. */
    boolean tryHold(long bytes) {
        turn.close();
        lacksMemory = !memory.tryHold(bytes);
        return !lacksMemory;
    }

    BoardAnswer send() {
        while (true) {
            Optional<Sent> sent = trySend(permit -> {});
            if (sent.isPresent()) {
                return sent.get().answer();
            }
            restOrWithdraw();
        }
    }

    /** Empty if it is not this read's turn yet, or its answer needs more memory than it had. */
    Optional<Sent> trySend(Consumer<Permit> beforeSending) {
        if (board.sizes().isTooLarge(identity)) {
            throw new ApiException(
                    502,
                    "The board's answer is larger than --max-body, or than the " + (AnswerSizes.LARGEST >> 20)
                            + " MiB that the proxy passes on. Ask for less, or read /board.json.");
        }
        AnswerSizes.Need need = wire.longPoll().isZero() ? AnswerSizes.Need.READ : AnswerSizes.Need.LONG_POLL;
        OptionalInt largest = board.sizes().tryReserve(identity, need, memory);
        lacksMemory = largest.isEmpty();
        Optional<Permit> permit = lacksMemory ? Optional.empty() : tryAcquire();
        if (permit.isEmpty()) {
            return Optional.empty();
        }
        beforeSending.accept(permit.get());
        // Asked again, since the leader may have read robots.txt during the wait.
        board.checkRobots(wire);
        Outcome outcome = board.gateway().send(permit.get(), wire.withMaxBody(largest.getAsInt()), this::awaitPermit);
        if (outcome instanceof Outcome.Answered answer) {
            memory.shrinkTo(answer.body().length);
            return Optional.of(new Sent(permit.get(), BoardAnswer.of(answer, wire, permit.get())));
        }
        if (!BoardAccess.isTooLarge(outcome)) {
            throw board.advice().unanswered(Method.GET, outcome, "");
        }
        board.sizes().overflowed(identity, largest.getAsInt());
        lacksMemory = true;
        return Optional.empty();
    }

    /** Waits until it is worth trying again, and holds no memory meanwhile. */
    void restOrWithdraw() {
        memory.shrinkTo(0);
        if (!rest()) {
            // Leaves the queue first, or the caller would be counted among those ahead of it.
            turn.close();
            throw lacksMemory ? MemoryLimit.full() : board.advice().withdrawn(Method.GET, null);
        }
    }

    private boolean rest() {
        Duration length = pause;
        pause = SHORT_PAUSE;
        return waiting.rest(length) && !needless.getAsBoolean();
    }

    private Optional<Permit> tryAcquire() {
        Grant grant = turn.tryAcquire(wire.longPoll());
        if (grant instanceof Grant.Denied denied) {
            pause = denied.retryIn();
            return Optional.empty();
        }
        return Optional.of(((Grant.Granted) grant).permit());
    }

    private Optional<Permit> awaitPermit() {
        Optional<Permit> permit = tryAcquire();
        while (permit.isEmpty() && rest()) {
            permit = tryAcquire();
        }
        return permit;
    }
}
