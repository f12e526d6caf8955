package io.boardpool.worker.post;

import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.outbox.Inbox;
import io.boardpool.coordinator.outbox.PostClaims.Claim;
import io.boardpool.coordinator.outbox.SendAttempt;
import io.boardpool.worker.loop.Pace;
import io.boardpool.worker.loop.RepeatingTask;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every worker's step for posts: admits what is in the inbox, claims what can go, and hands it to a sender. */
public final class Dispatcher {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(400);
    private static final Duration LONGEST_WHILE_UNFINISHED = Duration.ofSeconds(3);

    /** The waits of these denials are only guesses. */
    private static final Set<Grant.Reason> OPEN_ENDED = Set.of(Grant.Reason.PAUSED, Grant.Reason.RULES);

    /** Posts are sent side by side, so that one that hangs does not hold up other agents'. */
    private static final int MOST_IN_FLIGHT = 16;

    private final Inbox inbox;
    private final Inbox.Bounds bounds;
    private final Sender sender;
    private final RepeatingTask task;
    private final AtomicInteger inFlight = new AtomicInteger();
    private final Executor senders;
    private final Pace pace;

    public Dispatcher(
            Inbox inbox, Inbox.Bounds bounds, Sender sender, RepeatingTask task, Executor senders, Pace pace) {
        this.pace = pace;
        this.inbox = inbox;
        this.bounds = bounds;
        this.sender = sender;
        this.task = task;
        this.senders = senders;
    }

    /** Starts at most one post, and returns when to call again. */
    public Duration dispatchOnce() {
        Claim claim = sender.claims().tryClaim(inFlight.get() >= MOST_IN_FLIGHT);
        boolean empty = claim instanceof Claim.Idle idle && !idle.hasUnfinished();
        Duration wait = Durations.min(
                pace.unlessWatched(POLL_INTERVAL),
                empty ? Pace.LONGEST : pace.scaledByBoards(POLL_INTERVAL, LONGEST_WHILE_UNFINISHED));
        if (claim instanceof Claim.Granted granted) {
            inFlight.incrementAndGet();
            senders.execute(() -> send(granted.attempt()));
            wait = Duration.ZERO;
        } else if (claim instanceof Claim.Denied denied
                && !OPEN_ENDED.contains(denied.denial().reason())) {
            wait = Durations.min(denied.denial().retryIn(), wait);
        }
        if (claim.inboxHasEntries()) {
            admitSome();
            wait = Duration.ZERO;
        }
        return wait;
    }

    private void admitSome() {
        for (Inbox.Entry entry : inbox.peek()) {
            task.progressed();
            if (!admit(entry)) {
                return;
            }
        }
    }

    private boolean admit(Inbox.Entry entry) {
        if (entry.isOrder()) {
            return inbox.carryOut(entry);
        }
        try {
            return inbox.admit(entry.id(), PostCheck.check(sender.profile(), entry), bounds);
        } catch (MalformedPostException e) {
            return inbox.reject(entry, PostCheck.agentOf(entry), e.reason());
        }
    }

    private void send(SendAttempt attempt) {
        try {
            sender.send(attempt);
        } catch (RuntimeException bug) {
            LOG.error("Sending {} failed; it will be read back.", attempt, bug);
        } finally {
            inFlight.decrementAndGet();
            task.wake();
        }
    }
}
