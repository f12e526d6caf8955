package io.boardpool.coordinator.election;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.membership.Roster;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One worker's part in one board's election. Its steps run one at a time; any thread may ask for the term or the leader. */
public final class Election implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Election.class);
    private static final Script LOOK = Script.load("election/look");
    private static final Script RENEW = Script.load("election/renew");
    private static final Script RESIGN = Script.load("election/resign");

    /** A worker that lost the lock waits this long before it tries again, so that deleting the lock changes the leader. */
    private static final Duration WAIT_AFTER_LOSS = Duration.ofSeconds(1);

    /** Each renewal shows the peers as alive, and the status calls a worker silent after 5 s. */
    private static final Duration LONGEST_RENEWAL_GAP = Duration.ofSeconds(2);

    private record Held(Term term, Ticker.Deadline trustedUntil) {}

    private final BoardRedis redis;
    private final LeaderLocks locks;
    private final String worker;
    private final Duration lease;
    private final Supplier<List<Roster.Peer>> peers;

    private volatile @Nullable Held held;
    private volatile String leader = "";

    /** The lock that this worker has taken, also before its first renewal has worked. */
    private @Nullable Term taken;

    private Ticker.Deadline nextTry;

    public Election(
            BoardRedis redis, LeaderLocks locks, String worker, Duration lease, Supplier<List<Roster.Peer>> peers) {
        this.redis = redis;
        this.locks = locks;
        this.worker = worker;
        this.lease = lease;
        this.peers = peers;
        nextTry = redis.ticker().after(Duration.ZERO);
    }

    /** This worker's term, unless four fifths of the lease have passed since it was last renewed. */
    public Optional<Term> term() {
        return Optional.ofNullable(held)
                .filter(current -> !current.trustedUntil().hasPassed())
                .map(Held::term);
    }

    /** Who led at the last step, or the empty string. */
    public String leader() {
        return leader;
    }

    /**
     * Renews the lease or tries for the lock, and returns when to call again at the latest. Call sooner after a write to
     * {@code successor}.
     *
     * @param healthy false makes a leader resign, and keeps any other worker from trying for the lock
     */
    public Duration electOnce(boolean healthy) {
        if (!healthy) {
            resign();
        }
        if (!healthy || redis.epoch().isEmpty()) {
            return soon();
        }
        return taken == null ? tryForLock() : renew(taken);
    }

    private Duration tryForLock() {
        leader = "";
        if (!nextTry.hasPassed()) {
            return nextTry.remaining();
        }
        ScriptReply look = redis.run(LOOK, new ScriptArgs().with("worker", worker));
        if (!look.either("free", "taken")) {
            leader = look.fields().textOr("leader", "");
            long leftMs = look.fields().requiredNumber("left");
            return leftMs < 0
                    ? lease
                    : Duration.ofMillis(leftMs + ThreadLocalRandom.current().nextLong(1, 100));
        }
        taken = locks.tryAcquire(redis, lease).orElse(null);
        return taken == null ? soon() : renew(taken);
    }

    private Duration renew(Term term) {
        // Starts before the call, because the lease is already running while the reply travels back.
        Ticker.Deadline trustedUntil = redis.ticker().after(lease.dividedBy(5).multipliedBy(4));
        ScriptArgs args = new ScriptArgs().with("worker", worker).with("lease", lease);
        peers.get().forEach(peer -> args.add(peer.id(), peer.age()));
        try {
            term.run(redis, RENEW, args).expect("renewed");
        } catch (NotLeaderException e) {
            nextTry = redis.ticker().after(WAIT_AFTER_LOSS);
            resign();
            return WAIT_AFTER_LOSS;
        }
        if (held == null) {
            LOG.info("{} leads, with fence {}.", worker, term.fence());
        }
        held = new Held(term, trustedUntil);
        leader = worker;
        return Durations.min(lease.dividedBy(4), LONGEST_RENEWAL_GAP);
    }

    /** Ends this worker's term, if it has one. For the time {@code kept}, no worker but the successor tries for the lock. */
    public void handOver(String successor, Duration kept) {
        Term term = taken;
        if (term == null) {
            return;
        }
        if (held != null) {
            LOG.info("{} no longer leads.", worker);
        }
        held = null;
        taken = null;
        leader = "";
        ScriptArgs args = new ScriptArgs()
                .with("worker", worker)
                .with("successor", successor)
                .with("kept", kept);
        redis.run(RESIGN, term.addTo(args)).expect("resigned");
    }

    private void resign() {
        handOver("", WAIT_AFTER_LOSS);
    }

    private static Duration soon() {
        return Duration.ofMillis(ThreadLocalRandom.current().nextLong(300, 500));
    }

    /** Frees the lock, if this worker holds it and Redis can be reached. */
    @Override
    public void close() {
        try {
            resign();
        } catch (RedisUnavailableException e) {
            LOG.warn("Could not hand the lock over; it frees itself within {}.", Durations.format(lease));
        }
    }
}
