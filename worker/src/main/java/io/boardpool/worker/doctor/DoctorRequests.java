package io.boardpool.worker.doctor;

import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.budget.Budget;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.board.Outcome;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** The doctor's way to the board: it waits its turn for each permit, but not for ever. */
final class DoctorRequests {
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    /** Nothing more can be learned for now. The message says why, and what to do. */
    static final class HeldException extends RuntimeException {
        private static final long serialVersionUID = 1;

        HeldException(String why) {
            super(why);
        }
    }

    private final Gateway gateway;
    private final Budget budget;
    private final Consumer<String> progress;
    private Duration lastTook = Duration.ZERO;

    DoctorRequests(Gateway gateway, Budget budget, Consumer<String> progress) {
        this.gateway = gateway;
        this.budget = budget;
        this.progress = progress;
    }

    Outcome get(String target) {
        return get(target, Map.of(), Duration.ZERO);
    }

    Outcome get(String target, Map<String, String> headers, Duration longPoll) {
        if (!gateway.allows(target)) {
            return new Outcome.NotSent("robots.txt disallows it");
        }
        BoardRequest request = new BoardRequest("doctor", target, headers, null, longPoll);
        // A 429 says nothing of the route. The second try waits for the hold that it caused.
        for (int tries = 0; tries < 2; tries++) {
            Outcome outcome = send(request);
            if (!(outcome instanceof Outcome.Answered answer && answer.asksToSlowDown())) {
                return outcome;
            }
        }
        throw new HeldException(
                "The board answered 429 twice in a row, or 403 with a wait. Look for agents that use it around the pool,"
                        + " or lower --get-limit.");
    }

    private Outcome send(BoardRequest request) {
        Permit permit = awaitPermit(request.longPoll());
        long began = System.nanoTime();
        Outcome outcome = gateway.send(permit, request, () -> Optional.of(awaitPermit(request.longPoll())));
        lastTook = Duration.ofNanos(System.nanoTime() - began);
        return outcome;
    }

    Duration lastTook() {
        return lastTook;
    }

    private Permit awaitPermit(Duration longPoll) {
        long giveUpAt = System.nanoTime() + PATIENCE.toNanos();
        boolean told = false;
        while (true) {
            Grant grant = budget.tryAcquireSpare(longPoll);
            if (!(grant instanceof Grant.Denied denied)) {
                return ((Grant.Granted) grant).permit();
            }
            String why = denied.reason().name().toLowerCase(Locale.ROOT);
            if (denied.reason() == Grant.Reason.PAUSED
                    || System.nanoTime() + denied.estimate().toNanos() - giveUpAt > 0) {
                throw new HeldException(
                        "The pool gives no token for now (" + why + "). boardpool status says why and until when.");
            }
            if (!told && denied.estimate().toSeconds() >= 2) {
                told = true;
                progress.accept("Waiting about " + Durations.format(denied.estimate()) + " for a token (" + why + ").");
            }
            LockSupport.parkNanos(denied.retryIn().toNanos());
        }
    }
}
