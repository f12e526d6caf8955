package io.boardpool.worker.state;

import io.boardpool.coordinator.backoff.Backoff;
import io.boardpool.coordinator.backoff.Hold;
import io.boardpool.coordinator.backoff.Setback;
import io.boardpool.coordinator.budget.SpentTokens;
import io.boardpool.coordinator.budget.SpentTokens.Spent;
import io.boardpool.coordinator.budget.Token;
import io.boardpool.coordinator.membership.Beat;
import io.boardpool.coordinator.membership.JoinRefusedException;
import io.boardpool.coordinator.membership.Membership;
import io.boardpool.coordinator.membership.Memory;
import io.boardpool.coordinator.redis.Redis;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a worker joined to the pool, and its state directory in step with Redis. */
public final class Presence {
    private static final Logger LOG = LoggerFactory.getLogger(Presence.class);

    /** How long after its deadline a request that was never answered is taken to reach the board. */
    private static final Duration LATE_ARRIVAL = Duration.ofMinutes(1);

    private final Redis redis;
    private final Membership membership;
    private final Backoff backoff;
    private final MemoryFiles files;
    private final Vault vault;
    private final Map<String, List<Hold>> unrecorded = new HashMap<>();
    private final MemoryMirror mirror;
    private final SpentTokens spent;
    private final TokenFiles tokens;
    private long tokensCopiedMs;
    private boolean joined;

    public Presence(Redis redis, Membership membership, Backoff backoff, StateDirectory directory, Vault vault) {
        this.vault = vault;
        this.redis = redis;
        this.membership = membership;
        this.backoff = backoff;
        this.files = new MemoryFiles(directory);
        this.mirror = new MemoryMirror(files);
        this.spent = new SpentTokens(redis);
        this.tokens = new TokenFiles(directory);
    }

    /**
     * Joins if need be, shows this worker as alive, and mirrors what must outlive Redis.
     *
     * @throws JoinRefusedException if this worker does not belong on this Redis
     */
    public synchronized void beat() {
        if (!joined) {
            join();
        }
        // Whatever goes wrong, the next beat starts by checking that Redis is still the one we knew.
        joined = false;
        Beat beat = membership.beat();
        copyTokens(beat.memory());
        mirror.update(beat.memory(), beat.activity());
        vault.mirror(beat.secretsRevision());
        joined = true;
    }

    /** Puts on disk what must be known of a token if Redis and this process both die right after its request. */
    public void beforeSending(Token token) {
        if (membership.trustsRestarts()) {
            mirror.noteWrite(token.grantedMs());
        }
        if (hasLongWindow(mirror.current())) {
            long fromMs =
                    token.redisNowMs() + token.remaining().plus(LATE_ARRIVAL).toMillis();
            tokens.add(List.of(new Spent(token.method(), token.id(), fromMs)));
        }
    }

    /** Records a reason to slow down: in Redis if it can, on disk in any case. */
    public void record(Setback setback) {
        if (setback.boardWait() != null && setback.isFailure()) {
            LOG.warn("The pool waits: {}.", setback.reason());
        }
        try {
            backoff.record(setback);
            beat();
        } catch (RedisUnavailableException | JoinRefusedException e) {
            keepForLater(backoff.estimate(setback));
        }
    }

    private void keepForLater(List<Hold> holds) {
        String file = files.saveUnrecorded(holds);
        synchronized (this) {
            unrecorded.put(file, holds);
            // Without an epoch this worker gets no token, and joining again records the holds first.
            redis.useEpoch("");
            joined = false;
        }
    }

    private void join() {
        Memory memory = mirror.current();
        String epoch;
        try {
            epoch = membership.join(memory);
        } catch (JoinRefusedException e) {
            // Without an epoch this worker also leaves the lock to those that belong here.
            redis.useEpoch("");
            redis.keepOut(String.valueOf(e.getMessage()).replaceFirst("\\.$", ""));
            throw e;
        }
        redis.keepOut("");
        if (!epoch.equals(memory.epoch())) {
            spent.restore(tokens.load());
            tokensCopiedMs = 0;
            mirror.enter(epoch);
        }
        unrecorded.putAll(files.loadUnrecorded());
        unrecorded.values().forEach(backoff::restore);
        unrecorded.keySet().forEach(files::deleteUnrecorded);
        unrecorded.clear();
        vault.restore();
        redis.useEpoch(epoch);
    }

    /** The other workers' tokens too, since their directories may not outlive them. */
    private void copyTokens(Memory latest) {
        long windowBeganMs = latest.writtenMs() - latest.windowMs();
        if (hasLongWindow(latest)) {
            tokens.add(spent.since(Math.max(tokensCopiedMs, windowBeganMs)));
            tokensCopiedMs = latest.writtenMs();
        }
        tokens.dropBefore(windowBeganMs);
    }

    private static boolean hasLongWindow(Memory memory) {
        return memory.windowMs() > SpentTokens.LONGEST_WAITED_OUT.toMillis();
    }
}
