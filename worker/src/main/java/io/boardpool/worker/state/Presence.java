package io.boardpool.worker.state;

import io.boardpool.coordinator.backoff.Backoff;
import io.boardpool.coordinator.backoff.Hold;
import io.boardpool.coordinator.backoff.Setback;
import io.boardpool.coordinator.membership.Beat;
import io.boardpool.coordinator.membership.JoinRefusedException;
import io.boardpool.coordinator.membership.Membership;
import io.boardpool.coordinator.membership.Memory;
import io.boardpool.coordinator.redis.Redis;
import io.boardpool.coordinator.redis.RedisUnavailableException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a worker joined to the pool, and its state directory in step with Redis. */
public final class Presence {
    private static final Logger LOG = LoggerFactory.getLogger(Presence.class);

    private final Redis redis;
    private final Membership membership;
    private final Backoff backoff;
    private final MemoryFiles files;
    private final Vault vault;
    private final Map<String, List<Hold>> unrecorded = new HashMap<>();
    private Memory memory;
    private boolean saved = true;
    private boolean joined;

    public Presence(Redis redis, Membership membership, Backoff backoff, StateDirectory directory, Vault vault) {
        this.vault = vault;
        this.redis = redis;
        this.membership = membership;
        this.backoff = backoff;
        this.files = new MemoryFiles(directory);
        this.memory = files.load();
    }

    /**
     * Joins if need be, shows this worker as alive, and mirrors the backoff and the secrets.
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
        remember(beat.memory());
        vault.mirror(beat.secretsRevision());
        joined = true;
    }

    /** Records a reason to slow down: in Redis if it can, on disk in any case. */
    public void record(Setback setback) {
        if (setback.boardWait() != null && setback.kind() != Setback.Kind.ADVISED) {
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
            remember(new Memory(epoch, "", memory.updatedAt(), memory.windowMs(), memory.holds()));
        }
        unrecorded.putAll(files.loadUnrecorded());
        unrecorded.values().forEach(backoff::restore);
        unrecorded.keySet().forEach(files::deleteUnrecorded);
        unrecorded.clear();
        vault.restore();
        redis.useEpoch(epoch);
    }

    private void remember(Memory latest) {
        if (!saved || !latest.equals(memory)) {
            memory = latest;
            saved = files.save(latest);
        }
    }
}
