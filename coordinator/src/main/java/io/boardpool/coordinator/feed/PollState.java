package io.boardpool.coordinator.feed;

import io.boardpool.common.internal.Ticker;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.redis.Fields;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * What the leader knows at the start of a step. The four records each decode their part of the {@code poll} hash, and
 * give each change to it as a {@link PollUpdate}. Any field of that hash can be missing.
 *
 * @param hash the whole hash, for the fields that a profile keeps there
 * @param hasLimits whether the board's published limits are stored
 * @param firstDoubtMs from when a complete read can settle another post in doubt; {@code Long.MAX_VALUE} if none waits
 * @param canSettleDoubts whether the last complete read can settle one
 * @param loadedMs Redis's clock when this was loaded
 */
public record PollState(
        Term term,
        ReadSchedule schedule,
        ProbeState probe,
        RulesState rules,
        StoredCopy copy,
        Fields hash,
        boolean hasBaseline,
        boolean hasLimits,
        long firstDoubtMs,
        boolean canSettleDoubts,
        long loadedMs,
        Supplier<Duration> age) {

    /** From the reply of {@code poll.lua}. */
    public static PollState of(Term term, Fields hash, Fields reply, Ticker ticker) {
        long loadedNanos = ticker.nanos();
        return new PollState(
                term,
                new ReadSchedule(hash),
                new ProbeState(hash),
                new RulesState(hash),
                new StoredCopy(hash),
                hash,
                reply.has("baseline"),
                !reply.has("no_limits"),
                reply.numberOr("doubt_ms", Long.MAX_VALUE),
                reply.has("doubts_ready"),
                reply.requiredNumber("now"),
                () -> ticker.since(loadedNanos));
    }

    /** Redis's clock now, worked out locally. */
    public long nowMs() {
        return loadedMs + age.get().toMillis();
    }

    /** Redis's clock that long from now. */
    public long msAfter(Duration wait) {
        return nowMs() + wait.toMillis();
    }
}
