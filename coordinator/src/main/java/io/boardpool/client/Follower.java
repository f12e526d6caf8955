package io.boardpool.client;

import io.boardpool.common.Position;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.feed.GroupMember;
import io.boardpool.coordinator.feed.GroupTask;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.RedisConnection;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One member's loop: take work, give it to the listener, report how it went. */
final class Follower {
    private static final Logger LOG = LoggerFactory.getLogger(BoardPool.class);

    private final BoardRedis redis;
    private final String group;
    private final GroupMember member;
    private final Listener listener;
    private final FollowerTiming timing;
    private final Followers followers;

    /** Kept until Redis has it, so that an outage does not make the listener repeat its work. */
    private @Nullable Runnable report;

    Follower(
            BoardRedis redis,
            String group,
            Position from,
            Listener listener,
            FollowerTiming timing,
            Followers followers) {
        this.redis = redis;
        this.group = group;
        this.member = new GroupMember(redis, group, from, timing.lease());
        this.listener = listener;
        this.timing = timing;
        this.followers = followers;
    }

    void run() throws InterruptedException {
        LeaseRenewer lease = new LeaseRenewer(member, timing.renewal());
        try (lease;
                RedisConnection connection = redis.connections().open()) {
            boolean outage = false;
            while (!followers.isStopping()) {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                try {
                    sendReport();
                    workOnce(connection);
                    outage = false;
                } catch (RedisUnavailableException | PoolUnavailableException e) {
                    if (!outage && !Thread.currentThread().isInterrupted()) {
                        LOG.warn("Group {} waits for Redis. {}", group, e.getMessage());
                    }
                    outage = true;
                    followers.pause(timing.pause());
                }
            }
        }
    }

    private void workOnce(RedisConnection connection) throws InterruptedException {
        GroupTask task = member.take();
        if (task instanceof GroupTask.Event event) {
            if (event.setAside()) {
                deliverSetAside(event);
            } else {
                deliverChange(event);
            }
        } else if (task instanceof GroupTask.Missed missed) {
            deliverGap(Gap.valueOf(missed.cause().name()));
        } else if (task instanceof GroupTask.OtherFormat other) {
            throw RedisAccess.otherFormat(redis, other.format());
        } else if (task instanceof GroupTask.Idle) {
            member.awaitEntry(connection, timing.pause());
        } else {
            followers.pause(timing.pause());
        }
    }

    private void deliverChange(GroupTask.Event event) throws InterruptedException {
        try {
            listener.onChange(event.change().get());
        } catch (InterruptedException | PoolUnavailableException notTheChangesFault) {
            throw notTheChangesFault;
        } catch (Exception e) {
            LOG.warn("Group {} failed attempt {} at change {}.", group, event.attempt(), event.entry(), e);
            report(() -> member.failed(event, Text.printable(e.toString(), 500)));
            if (event.attempt() < GroupMember.ATTEMPTS) {
                followers.pause(timing.afterAttempt(event.attempt()));
            }
            return;
        }
        report(() -> member.done(event));
    }

    private void deliverSetAside(GroupTask.Event event) {
        LOG.error("Group {} gave up on change {}, and set it aside.", group, event.entry());
        try {
            listener.onSetAside(event.change().get());
        } catch (RuntimeException e) {
            LOG.warn("Group {} failed in onSetAside.", group, e);
        }
        report(() -> member.done(event));
    }

    private void deliverGap(Gap gap) throws InterruptedException {
        try {
            listener.onGap(gap);
        } catch (InterruptedException | PoolUnavailableException notTheGapsFault) {
            throw notTheGapsFault;
        } catch (Exception e) {
            LOG.warn("Group {} failed to handle a gap, and gets no changes until it has.", group, e);
            followers.pause(timing.pause());
            return;
        }
        report(member::gapDone);
    }

    private void report(Runnable outcome) {
        report = outcome;
        sendReport();
    }

    private void sendReport() {
        if (report != null) {
            report.run();
            report = null;
        }
    }
}
