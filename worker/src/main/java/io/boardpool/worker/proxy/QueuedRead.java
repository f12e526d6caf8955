package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Digests;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.budget.ReadTicket;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.service.ApiException;
import io.boardpool.worker.service.MemoryLimit;
import io.boardpool.worker.service.WaiterLimit.Waiter;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** One caller's read, which goes to the board once there is both a permit and memory for the answer. */
final class QueuedRead implements AutoCloseable {
    static final Duration POLL_INTERVAL = Duration.ofMillis(50);

    record Sent(Permit permit, BoardAnswer answer) {}

    /** The same for all reads that the board cannot tell apart. */
    final String identity;

    private final Upstream upstream;
    private final BoardRequest request;
    private final String agent;
    private final Charge charge;
    private final ReadTicket ticket;
    private final Waiter waiter;
    private final MemoryLimit.Share memory;
    private final BooleanSupplier stopWaiting;
    private Duration nextPause = POLL_INTERVAL;
    private Duration leastWait = Duration.ZERO;
    private boolean lacksMemory;

    /** The request's headers must be in a fixed order. {@code stopWaiting} ends the wait early. The read counts as that of {@code agent}, unless that is empty. */
    QueuedRead(
            Upstream upstream,
            BoardRequest request,
            String agent,
            Charge charge,
            Waiter waiter,
            MemoryLimit.Share memory,
            BooleanSupplier stopWaiting) {
        this.upstream = upstream;
        this.request = request;
        this.ticket = upstream.gateway().budget().queue(request.caller() + charge.account(), charge.account());
        this.agent = agent;
        this.charge = charge;
        this.waiter = waiter;
        this.memory = memory;
        this.stopWaiting = stopWaiting;
        this.identity = Digests.of(
                request.head() ? "HEAD" : "GET",
                request.target(),
                request.headers().toString());
    }

    /** Leaves the queue for permits, and reserves memory for an answer that another caller has fetched. */
    boolean tryReserveShared(long bytes) {
        ticket.close();
        lacksMemory = !memory.tryResize(bytes);
        return !lacksMemory;
    }

    BoardAnswer send() {
        while (true) {
            Optional<Sent> sent = trySend(permit -> {});
            if (sent.isPresent()) {
                return sent.get().answer();
            }
            sleepOrWithdraw();
        }
    }

    /** Empty if it is not this read's turn yet, or its answer needs more memory than it had. */
    Optional<Sent> trySend(Consumer<Permit> beforeSending) {
        if (upstream.sizes().isTooLarge(identity)) {
            throw new ApiException(
                    502,
                    "The board's answer is larger than --max-body, or than the " + (AnswerSizes.LARGEST >> 20)
                            + " MiB that the proxy passes on. "
                            + upstream.profile().tooLargeAdvice());
        }
        AnswerSizes.Need need = request.longPoll().isZero() ? AnswerSizes.Need.READ : AnswerSizes.Need.LONG_POLL;
        OptionalInt maxBody = upstream.sizes().tryReserve(identity, need, memory);
        lacksMemory = maxBody.isEmpty();
        Permit permit = lacksMemory ? null : tryAcquire(agent).orElse(null);
        if (permit == null) {
            return Optional.empty();
        }
        beforeSending.accept(permit);
        // Checked again, since the leader may have read robots.txt during the wait.
        upstream.checkRobots(request);
        Outcome outcome = upstream.gateway().send(permit, request.withMaxBody(maxBody.getAsInt()), this::awaitPermit);
        if (outcome instanceof Outcome.Answered answer) {
            memory.shrinkTo(answer.body().length);
            return Optional.of(new Sent(permit, BoardAnswer.of(answer, request, permit)));
        }
        if (!Upstream.isTooLarge(outcome)) {
            throw upstream.advice().unanswered(charge, outcome, "");
        }
        upstream.sizes().overflowed(identity, maxBody.getAsInt());
        lacksMemory = true;
        return Optional.empty();
    }

    /** Waits until it is worth trying again, and holds no memory meanwhile. */
    void sleepOrWithdraw() {
        memory.shrinkTo(0);
        if (!sleep()) {
            // Leaves the queue first, or Retry-After would count the caller among those ahead of it.
            ticket.close();
            throw lacksMemory ? MemoryLimit.exhausted() : upstream.advice().withdrawn(charge, leastWait, null);
        }
    }

    private boolean sleep() {
        Duration pause = nextPause;
        nextPause = POLL_INTERVAL;
        return waiter.sleep(pause) && !stopWaiting.getAsBoolean();
    }

    private Optional<Permit> tryAcquire(String payer) {
        Grant grant = ticket.tryAcquire(request.longPoll(), payer);
        if (grant instanceof Grant.Denied denied) {
            if (denied.reason() == Grant.Reason.SHARE) {
                throw RetryAdvice.shareUsed(denied.estimate(), null);
            }
            nextPause = denied.retryIn();
            leastWait = denied.estimate();
            return Optional.empty();
        }
        return Optional.of(((Grant.Granted) grant).permit());
    }

    /** For a redirect, which takes a permit of its own. To its agent it is still the same read. */
    private Optional<Permit> awaitPermit() {
        Optional<Permit> permit = tryAcquire("");
        while (permit.isEmpty() && sleep()) {
            permit = tryAcquire("");
        }
        return permit;
    }

    @Override
    public void close() {
        ticket.close();
    }
}
