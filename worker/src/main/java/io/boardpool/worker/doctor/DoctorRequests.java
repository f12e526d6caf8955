package io.boardpool.worker.doctor;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.poll.PollResponse;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Sends the doctor's requests. It waits for each permit, but not for ever. */
public record DoctorRequests(Gateway gateway, Ticker ticker, Consumer<String> progress) {
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(3);

    /** Nothing more can be learned for now. The message says why, and what to do. */
    static final class HeldException extends RuntimeException {
        HeldException(String why) {
            super(why);
        }
    }

    PollResponse get(String target, Map<String, String> headers) {
        return get(target, headers, Duration.ZERO);
    }

    PollResponse get(String target, Map<String, String> headers, Duration longPoll) {
        BoardRequest request = new BoardRequest("doctor", target, headers, null, longPoll);
        if (!gateway.allows(target)) {
            return new PollResponse(request, new Outcome.NotSent("robots.txt disallows it"), Duration.ZERO);
        }
        // A 429 says nothing about the route. The second try waits for the hold that the first caused.
        for (int tries = 0; tries < 2; tries++) {
            Permit permit = awaitPermit(longPoll);
            long startNanos = ticker.nanos();
            Outcome outcome = gateway.send(permit, request, () -> Optional.of(awaitPermit(longPoll)));
            if (!(outcome instanceof Outcome.Answered answer && answer.asksToSlowDown())) {
                return new PollResponse(request, outcome, ticker.since(startNanos));
            }
        }
        throw new HeldException(
                "The board answered 429 twice in a row, or 403 with a wait. Look for agents that use it around the pool,"
                        + " or lower the limit on reads.");
    }

    private Permit awaitPermit(Duration longPoll) {
        Ticker.Deadline deadline = ticker.after(LONGEST_WAIT);
        boolean told = false;
        while (true) {
            Grant grant = gateway.budget().tryAcquireSpare(longPoll);
            if (!(grant instanceof Grant.Denied denied)) {
                return ((Grant.Granted) grant).permit();
            }
            String why = denied.reason().name().toLowerCase(Locale.ROOT);
            if (denied.reason() == Grant.Reason.PAUSED || denied.estimate().compareTo(deadline.remaining()) > 0) {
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
