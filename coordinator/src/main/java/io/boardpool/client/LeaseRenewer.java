package io.boardpool.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.boardpool.coordinator.feed.GroupMember;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Renews a member's lease on a thread of its own, so that a slow listener is not taken for a dead one. */
final class LeaseRenewer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BoardPool.class);

    private final GroupMember member;
    private final CountDownLatch ended = new CountDownLatch(1);

    private LeaseRenewer(GroupMember member) {
        this.member = member;
    }

    static LeaseRenewer keep(GroupMember member, Duration heartbeat) {
        LeaseRenewer lease = new LeaseRenewer(member);
        Thread thread = new Thread(() -> lease.renewEvery(heartbeat), "boardpool-lease");
        thread.setDaemon(true);
        thread.start();
        return lease;
    }

    private void renewEvery(Duration heartbeat) {
        try {
            while (!ended.await(heartbeat.toMillis(), MILLISECONDS)) {
                unlessEnded(member::renewLease);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Synchronized, so that no renewal comes after the member has left. */
    private synchronized void unlessEnded(Runnable call) {
        try {
            if (ended.getCount() > 0) {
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
        unlessEnded(member::leave);
        ended.countDown();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
