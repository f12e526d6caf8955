package io.boardpool.worker.cli;

import io.boardpool.common.PostState;
import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Method;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.Outbox;
import io.boardpool.coordinator.outbox.StoredPost;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.status.Inspector;
import io.boardpool.coordinator.status.PoolStatus;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Follows one post, and prints its progress for a person. */
final class PostFollower {
    private final Outbox outbox;
    private final Inspector inspector;
    private final String id;
    private final PrintWriter progress;
    private String lastState = "";

    PostFollower(BoardRedis redis, String id, PrintWriter progress) {
        this.outbox = new Outbox(redis);
        this.inspector = new Inspector(redis);
        this.id = id;
        this.progress = progress;
    }

    /** {@code onceAdmitted} gives a live worker a moment to check the post. */
    StoredPost currentReport(boolean onceAdmitted) {
        if (inspector.status().filter(PoolStatus::hasLiveWorker).isEmpty()) {
            progress.println("No worker is up. The post waits until one is.");
            return find();
        }
        StoredPost post = find();
        for (int looks = 0; onceAdmitted && !post.admitted() && looks < 30; looks++) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
            post = find();
        }
        return post;
    }

    StoredPost awaitResult() {
        while (true) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(400));
            try {
                StoredPost post = find();
                if (post.result().state().isResult()) {
                    return post;
                }
                printProgress(post);
            } catch (RedisUnavailableException e) {
                printIfNew("is out of sight", ": " + e.getMessage());
            }
        }
    }

    private void printProgress(StoredPost post) {
        if (post.result().state() == PostState.DOUBT) {
            printIfNew(
                    "is in doubt",
                    " (" + Text.printable(post.result().reason(), 200) + "). The pool will look for it on the board");
        } else if (post.awaitsReview()) {
            printIfNew("waits for a person to approve it", "");
        } else if (post.result().state() == PostState.WAITING) {
            String place = "is number " + (post.ahead() + 1) + " in the queue";
            Optional<PoolStatus> status = inspector.status(post.account()).filter(PoolStatus::hasLiveWorker);
            Optional<Duration> wait = status.flatMap(pool -> pool.expectedWait(
                    Method.POST, post.ahead(), post.account(), post.call().write()));
            if (wait.isEmpty()) {
                printIfNew(place + (status.isEmpty() ? ", and no worker is up" : ", and the pool is paused"), "");
            } else if (!post.admitted() || post.result().reason().isEmpty()) {
                printIfNew(place, ", expected in about " + Durations.format(wait.get()));
            } else {
                printIfNew("is held back: " + Text.printable(post.result().reason(), 200), "");
            }
        }
    }

    /** Only a new state gets another line. Its detail, such as a countdown, changes all the time. */
    private void printIfNew(String state, String detail) {
        if (!state.equals(lastState)) {
            lastState = state;
            progress.println(id + " " + state + detail + ".");
        }
    }

    private StoredPost find() {
        return outbox.findWithPlace(id)
                .orElseThrow(() -> new UsageException(
                        "Redis has lost post " + id + ". Look on the board before posting it again."));
    }
}
