package io.boardpool.worker.post;

import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.outbox.Inbox;
import io.boardpool.coordinator.outbox.PostClaims;
import io.boardpool.coordinator.outbox.SendAttempt;
import io.boardpool.worker.loop.RepeatingTask;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every worker's loop for posts: admits what is in the inbox, claims what can go, and hands it to a sender. */
public final class Dispatcher {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(400);

    /** Posts are sent side by side, so that one that hangs does not hold up other agents'. */
    private static final int SENDERS = 16;

    private final Inbox inbox;
    private final Inbox.Bounds bounds;
    private final PostClaims dispatch;
    private final Sender sender;
    private final RepeatingTask task;
    private final AtomicInteger inFlight = new AtomicInteger();
    private final Executor senders;

    public Dispatcher(
            WriteProfile profile,
            Inbox inbox,
            Inbox.Bounds bounds,
            PostClaims dispatch,
            Sender sender,
            RepeatingTask task,
            Executor senders) {
        this.senders = senders;
        this.inbox = inbox;
        this.bounds = bounds;
        this.dispatch = dispatch;
        this.sender = sender;
        this.task = task;
    }

    /** Starts at most one post, and returns when to call again. */
    public Duration dispatchOnce() {
        PostClaims.Claim claim = dispatch.tryClaim(inFlight.get() >= SENDERS);
        SendAttempt attempt = claim.attempt();
        if (attempt != null) {
            inFlight.incrementAndGet();
            senders.execute(() -> send(attempt));
        }
        if (claim.inboxHasEntries()) {
            admitSome();
        }
        if (attempt != null || claim.inboxHasEntries()) {
            return Duration.ZERO;
        }
        Grant.Denied denial = claim.denial();
        return denial == null ? POLL_INTERVAL : Durations.min(denial.retryIn(), POLL_INTERVAL);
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
        if (entry.fields().keySet().equals(Set.of("retry"))) {
            return inbox.obeyRetry(entry);
        }
        try {
            return inbox.admit(entry.id(), PostCheck.check(entry), bounds);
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
