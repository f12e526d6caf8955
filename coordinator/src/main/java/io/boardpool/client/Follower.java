package io.boardpool.client;

import io.boardpool.common.Position;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.feed.GroupMember;
import io.boardpool.coordinator.feed.GroupTask;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.RedisConnection;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import java.util.Locale;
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
    private final FollowerTiming pace;
    private final Followers followers;

    /** Kept until Redis has it, so that an outage does not make the listener repeat its work. */
    private @Nullable Runnable report;

    Follower(
            BoardRedis redis,
            String group,
            Position from,
            Listener listener,
            FollowerTiming pace,
            Followers followers) {
        this.redis = redis;
        this.group = group;
        this.member = new GroupMember(redis, group, from, pace.lease());
        this.listener = listener;
        this.pace = pace;
        this.followers = followers;
    }

    void run() throws InterruptedException {
        LeaseRenewer lease = LeaseRenewer.keep(member, pace.heartbeat());
        try (lease;
                RedisConnection link = redis.connections().open()) {
            boolean away = false;
            while (!followers.isStopping()) {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                try {
                    sendReport();
                    workOnce(link);
                    away = false;
                } catch (RedisUnavailableException | PoolUnavailableException e) {
                    if (!away && !Thread.currentThread().isInterrupted()) {
                        LOG.warn("Group {} waits for Redis. {}", group, e.getMessage());
                    }
                    away = true;
                    followers.pause(pace.pause());
                }
            }
        }
    }

    private void workOnce(RedisConnection link) throws InterruptedException {
        GroupTask work = member.take();
        if (work instanceof GroupTask.Event event) {
            if (event.setAside()) {
                tellSetAside(event);
            } else {
                tellChange(event);
            }
        } else if (work instanceof GroupTask.Missed missed) {
            tellGap(Gap.valueOf(missed.kind().toUpperCase(Locale.ROOT)));
        } else if (work instanceof GroupTask.OtherFormat other) {
            throw RedisAccess.otherFormat(redis, other.format());
        } else if (work instanceof GroupTask.Idle) {
            member.awaitEntry(link, pace.pause());
        } else {
            followers.pause(pace.pause());
        }
    }

    private void tellChange(GroupTask.Event event) throws InterruptedException {
        try {
            listener.onChange(event.change());
        } catch (InterruptedException | PoolUnavailableException notTheChangesFault) {
            throw notTheChangesFault;
        } catch (Exception e) {
            LOG.warn("Group {} failed attempt {} at change {}.", group, event.attempt(), event.entry(), e);
            report(() -> member.failed(event, Text.printable(e.toString(), 500)));
            if (event.attempt() < GroupMember.ATTEMPTS) {
                followers.pause(pace.afterAttempt(event.attempt()));
            }
            return;
        }
        report(() -> member.done(event));
    }

    private void tellSetAside(GroupTask.Event event) {
        LOG.error("Group {} gave up on change {}, and set it aside.", group, event.entry());
        try {
            listener.onSetAside(event.change());
        } catch (RuntimeException e) {
            LOG.warn("Group {} failed in onSetAside.", group, e);
        }
        report(() -> member.done(event));
    }

    private void tellGap(Gap gap) throws InterruptedException {
        try {
            listener.onGap(gap);
        } catch (InterruptedException | PoolUnavailableException notTheGapsFault) {
            throw notTheGapsFault;
        } catch (Exception e) {
            LOG.warn("Group {} failed to handle a gap, and gets no changes until it has.", group, e);
            followers.pause(pace.pause());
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
