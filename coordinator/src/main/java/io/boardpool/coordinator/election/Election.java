package io.boardpool.coordinator.election;

import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One worker's part in the election. One thread calls {@link #electOnce} and {@link #close}; any may ask for the term. */
public final class Election implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Election.class);
    private static final Script CONFIRM = Script.load("election/confirm");
    private static final Script RETIRE = Script.load("election/retire");

    /** A worker that lost the lock sits out for this long, so that deleting the lock hands it to another. */
    private static final Duration SIT_OUT = Duration.ofSeconds(1);

    private record Held(Term term, long confirmedAtNanos) {}

    private final BoardRedis redis;
    private final LeaderLocks locks;
    private final String worker;
    private final Duration lease;
    private volatile @Nullable Held held;

    public Election(BoardRedis redis, LeaderLocks locks, String worker, Duration lease) {
        this.redis = redis;
        this.locks = locks;
        this.worker = worker;
        this.lease = lease;
    }

    /** This worker's term, unless its last confirmation is older than most of the lease. */
    public Optional<Term> term() {
        Held current = held;
        return current != null && redis.ticker().nanos() - current.confirmedAtNanos() < lease.toNanos() / 5 * 4
                ? Optional.of(current.term())
                : Optional.empty();
    }

    /**
     * Renews the lease or tries for the lock, and returns when to call again.
     *
     * @param fit false makes a leader give way and keeps a follower from standing
     */
    public Duration electOnce(boolean fit) {
        if (!fit || redis.epoch().isEmpty()) {
            if (!fit) {
                resign();
            }
            return nextTry();
        }
        Held current = held;
        Optional<Term> term = current == null ? locks.tryAcquire(redis, lease) : Optional.of(current.term());
        if (term.isEmpty()) {
            return nextTry();
        }
        // Read before the call: the lease is already running down while the reply travels back.
        long askedAtNanos = redis.ticker().nanos();
        try {
            term.get()
                    .run(redis, CONFIRM, new ScriptArgs().with("worker", worker).with("lease", lease));
        } catch (NotLeaderException e) {
            retire(term.get());
            return SIT_OUT;
        }
        held = new Held(term.get(), askedAtNanos);
        if (current == null) {
            LOG.info("{} leads, with fence {}.", worker, term.get().fence());
        }
        return Durations.min(lease.dividedBy(4), Duration.ofSeconds(1));
    }

    private void resign() {
        Held current = held;
        if (current != null) {
            retire(current.term());
        }
    }

    private void retire(Term term) {
        if (held != null) {
            held = null;
            LOG.info("{} no longer leads.", worker);
        }
        redis.run(
                RETIRE,
                new ScriptArgs()
                        .with("worker", worker)
                        .with("fence", term.fence())
                        .with("owner", term.owner()));
    }

    /** A timer and not Redisson's pub/sub, whose wake-ups get lost. */
    private static Duration nextTry() {
        return Duration.ofMillis(ThreadLocalRandom.current().nextLong(300, 500));
    }

    /** Hands the lock over, if this worker holds it and Redis can be reached. */
    @Override
    public void close() {
        try {
            resign();
        } catch (RedisUnavailableException e) {
            LOG.warn("Could not hand the lock over; it frees itself within {}.", Durations.format(lease));
        }
    }
}
