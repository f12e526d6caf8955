package io.boardpool.coordinator.status;

import com.fasterxml.jackson.annotation.JsonValue;
import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.budget.LimitRule;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The pool at one moment, on Redis's clock.
 *
 * @param account the pool's own, or empty
 * @param rules the limits of the profile and of the operator
 * @param holds all that keeps requests from being sent, apart from an empty bucket
 * @param seq the last event of this epoch; 0 until the baseline
 */
public record PoolStatus(
        Instant asOf,
        String name,
        String board,
        String account,
        String epoch,
        @Nullable Leader leader,
        List<Worker> workers,
        List<Bucket> budget,
        List<RuleUsage> rules,
        List<ActiveHold> holds,
        Polling poll,
        Posts posts,
        long readsWaiting,
        List<Group> groups,
        long items,
        long seq) {
    /** A worker beats once a second, and counts as silent after this long. */
    public static final Duration SILENT_AFTER = Duration.ofSeconds(5);

    /**
     * The outbox.
     *
     * @param waiting the unfinished posts, those in doubt and in review included
     * @param inReview the posts that wait for a person's approval; null for a Redis user that may not read them
     * @param inbox the entries that no worker has admitted yet
     * @param byAgent the waiting posts of the agents that have the most
     * @param oldest when the oldest waiting post was submitted, or approved. Posts in review do not count
     */
    public record Posts(
            long waiting,
            long inDoubt,
            @Nullable Long inReview,
            long givenUp,
            long inbox,
            Map<String, Long> byAgent,
            @Nullable Instant oldest) {}

    /**
     * One of the first twenty consumer groups.
     *
     * @param behind the events that no member has been given yet
     * @param pending those given out and not yet acknowledged
     */
    public record Group(String name, long members, long behind, long pending) {}

    public boolean hasLiveWorker() {
        return workers.stream()
                .map(Worker::seen)
                .anyMatch(seen -> seen != null && seen.plus(SILENT_AFTER).isAfter(asOf));
    }

    /**
     * About how long a request waits for its permit, with so many ahead of it. Empty if only an operator knows. The
     * account and the write are as in {@link #holdsOn}.
     */
    public Optional<Duration> expectedWait(Method method, long ahead, String ofAccount, String write) {
        String signer = ofAccount.isEmpty() ? account : ofAccount;
        Duration wait = Duration.ZERO;
        for (ActiveHold hold : holdsOn(method, ofAccount, write)) {
            if (hold.until() == null) {
                return Optional.empty();
            }
            wait = Durations.max(wait, Duration.between(asOf, hold.until()));
        }
        for (RuleUsage rule : rules) {
            boolean ofKind = rule.kinds().contains(LimitRule.kindOf(method))
                    || rule.kinds().contains(write);
            if (ofKind && (rule.account() == null || signer.equals(rule.account()))) {
                wait = Durations.max(wait, Duration.ofMillis(rule.nextInMs()));
            }
        }
        for (Bucket bucket : budget) {
            if (bucket.method() == method && (bucket.account() == null || signer.equals(bucket.account()))) {
                long inRound = ahead % bucket.limit();
                long first = inRound < bucket.free()
                        ? 0
                        : bucket.returnsInMs().get((int) Math.min(
                                inRound - bucket.free(), bucket.returnsInMs().size() - 1));
                wait = Durations.max(wait, Duration.ofMillis(first))
                        .plusMillis(ahead / bucket.limit() * bucket.windowMs());
            }
        }
        return Optional.of(wait);
    }

    /** The holds that bind a request. An empty account is the pool's own, and an empty write has no name. */
    public List<ActiveHold> holdsOn(Method method, String ofAccount, String write) {
        String signer = ofAccount.isEmpty() ? account : ofAccount;
        return holds.stream()
                .filter(hold -> hold.methods().contains(method))
                .filter(hold -> hold.write() == null || write.equals(hold.write()))
                .filter(hold -> hold.account() == null || signer.equals(hold.account()))
                .toList();
    }

    public record Leader(String worker, long fence, String since) {}

    public record Worker(
            String id, String version, @Nullable Instant seen) {}

    /**
     * The tightest of the limits that bind every request of a method.
     *
     * @param source {@code configured}, {@code published} or {@code header}
     * @param returnsInMs the least time until each of the next permits in use is back
     * @param account whose count this is; null if all accounts share it
     */
    public record Bucket(
            Method method,
            long free,
            long limit,
            long windowMs,
            String source,
            List<Long> returnsInMs,
            @Nullable String account) {}

    /**
     * One count of a rule. A rule for each account is listed for the pool's own, and for the latest others that use it.
     *
     * @param account null if all accounts share the count
     * @param nextInMs the least time until a permit is free
     */
    public record RuleUsage(
            List<String> kinds,
            long limit,
            long windowMs,
            @Nullable String account,
            long free,
            long nextInMs) {}

    /**
     * One reason why requests are not sent.
     *
     * @param until null if the hold lasts until an operator ends it
     * @param write the only kind of write that it binds, or null
     * @param account the only account that it binds, or null
     */
    public record ActiveHold(
            HoldKind kind,
            List<Method> methods,
            String reason,
            @Nullable Instant until,
            @Nullable String write,
            @Nullable String account) {}

    public enum HoldKind {
        PAUSED,
        QUARANTINE,
        BACKOFF;

        /** The word in JSON, metrics and messages. */
        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * The leader's work.
     *
     * @param probeNote why no better probe is in use, or empty
     * @param missed the changes that only a scheduled read found, in this epoch
     * @param limitsNote how the limits that the board publishes compare with the configured ones
     * @param nextRead never in the past; null while robots.txt disallows reading. A hold can delay it
     * @param failing true after too many failures in a row
     * @param scanProgress how far a long scan has come, or empty
     * @param idle true if the profile has nothing to poll
     */
    public record Polling(
            String probe,
            String probeNote,
            long missed,
            String limitsNote,
            List<String> warnings,
            @Nullable Instant lastRead,
            @Nullable Instant nextRead,
            boolean failing,
            String lastError,
            @Nullable Instant lastErrorAt,
            String scanProgress,
            boolean idle) {}
}
