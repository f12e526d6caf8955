package io.boardpool.coordinator.election;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Ticker;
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
    private static final Script RENEW = Script.load("election/renew");
    private static final Script RESIGN = Script.load("election/resign");

    /** A worker that lost the lock waits this long before it tries again, so that deleting the lock changes the leader. */
    private static final Duration WAIT_AFTER_LOSS = Duration.ofSeconds(1);

    private record Held(Term term, Ticker.Deadline trustedUntil) {}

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

    /** This worker's term, unless four fifths of the lease have passed since it was last renewed. */
    public Optional<Term> term() {
        return Optional.ofNullable(held)
                .filter(current -> !current.trustedUntil().hasPassed())
                .map(Held::term);
    }

    /**
     * Renews the lease or tries for the lock, and returns when to call again.
     *
     * @param healthy false makes a leader resign, and keeps any other worker from trying for the lock
     */
    public Duration electOnce(boolean healthy) {
        if (!healthy) {
            resign();
        }
        if (!healthy || redis.epoch().isEmpty()) {
            return nextTry();
        }
        Held current = held;
        Optional<Term> term = current == null ? locks.tryAcquire(redis, lease) : Optional.of(current.term());
        if (term.isEmpty()) {
            return nextTry();
        }
        // Starts before the call, because the lease is already running while the reply travels back.
        Ticker.Deadline trustedUntil = redis.ticker().after(lease.dividedBy(5).multipliedBy(4));
        ScriptArgs args = new ScriptArgs().with("worker", worker).with("lease", lease);
        try {
            term.get().run(redis, RENEW, args).expect("renewed");
        } catch (NotLeaderException e) {
            resign(term.get());
            return WAIT_AFTER_LOSS;
        }
        held = new Held(term.get(), trustedUntil);
        if (current == null) {
            LOG.info("{} leads, with fence {}.", worker, term.get().fence());
        }
        return Durations.min(lease.dividedBy(4), Duration.ofSeconds(1));
    }

    private void resign() {
        Held current = held;
        if (current != null) {
            resign(current.term());
        }
    }

    private void resign(Term term) {
        if (held != null) {
            held = null;
            LOG.info("{} no longer leads.", worker);
        }
        redis.run(RESIGN, term.addTo(new ScriptArgs().with("worker", worker))).expect("resigned");
    }

    /** Workers poll for the lock, because the wake-ups of Redisson's pub/sub can get lost. */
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
