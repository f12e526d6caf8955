package io.boardpool.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.boardpool.coordinator.feed.GroupMember;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Renews a member's lease on a thread of its own, so that a slow listener is not taken for a dead one. */
final class LeaseRenewer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BoardPool.class);

    private final GroupMember member;
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("boardpool-lease", true));

    @SuppressWarnings("FutureReturnValueIgnored") // The task throws nothing, and ends with the timer.
    LeaseRenewer(GroupMember member, Duration interval) {
        this.member = member;
        timer.scheduleWithFixedDelay(
                () -> unlessClosed(member::renewLease), interval.toMillis(), interval.toMillis(), MILLISECONDS);
    }

    /** Synchronized, so that no renewal comes after the member has left. */
    private synchronized void unlessClosed(Runnable call) {
        try {
            if (!timer.isShutdown()) {
                call.run();
            }
        } catch (RuntimeException e) {
            LOG.debug("Could not update a member's lease. It runs out by itself.", e);
        }
    }

    /** Leaves the group. */
    @Override
    public synchronized void close() {
        boolean interrupted = Thread.interrupted();
        unlessClosed(member::leave);
        timer.shutdown();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
