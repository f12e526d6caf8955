package io.boardpool.worker.poll;

import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.budget.PublishedRulesStore;
import io.boardpool.coordinator.election.NotLeaderException;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.worker.poll.NextStep.Kind;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The leader's loop. One step waits for at most one response, and never for a permit. */
public final class Poller {
    /** Operators and other workers write to the schedule too, so it is loaded again this often. */
    private static final Duration POLL_INTERVAL = Duration.ofMillis(500);

    private final Supplier<Optional<Term>> terms;
    private final LeaderRequests requests;
    private final FeedWriter writer;
    private final RuleReader rules;
    private final Prober prober;
    private final BoardReader reader;
    private final Consumer<Duration> readBack;

    /** {@code readBack} settles posts in doubt, given how far the board's clock is ahead of Redis's. */
    public Poller(
            ReadProfile profile,
            PollSettings settings,
            Supplier<Optional<Term>> terms,
            LeaderRequests requests,
            FeedWriter writer,
            Publisher publisher,
            PublishedRulesStore publishedRules,
            Consumer<Duration> readBack) {
        this.terms = terms;
        this.requests = requests;
        this.writer = writer;
        this.rules = new RuleReader(profile, settings, requests, writer, publishedRules);
        this.prober = new Prober(profile, settings, requests, writer);
        this.reader = new BoardReader(profile, settings, requests, writer, publisher);
        this.readBack = readBack;
    }

    /** Follows an unfinished redirect, or else does what is due. Returns when to call again. */
    public Duration pollOnce() {
        try {
            // Redis alone judges the term of an open read, so that a late renewal of the lease does not end it.
            return requests.resume()
                    .or(() -> terms.get().or(reader::termOfOpenReads).map(term -> startNext(writer.load(term))))
                    .orElseGet(this::forget);
        } catch (NotLeaderException | Publisher.ConflictException e) {
            return forget();
        } catch (RuntimeException e) {
            // What an open read held may have been published in part. A scan goes on from its stored steps.
            if (reader.termOfOpenReads().isPresent()) {
                forget();
            }
            throw e;
        }
    }

    private Duration forget() {
        requests.forget();
        reader.forget();
        return POLL_INTERVAL;
    }

    private Duration startNext(PollState loaded) {
        PollState state = reader.plan(loaded);
        Optional<Long> clockOffsetMs = state.copy().clockOffsetMs();
        clockOffsetMs.ifPresent(requests.gateway().clock()::inherit);
        if (state.canSettleDoubts()) {
            readBack.accept(Duration.ofMillis(clockOffsetMs.orElse(0L)));
        }
        long nowMs = state.nowMs();
        Optional<ReadTurns.Turn> turn = reader.nextTurn(state, nowMs);
        if (turn.isEmpty()) {
            // Nothing is polled, so robots.txt is not asked for either.
            return state.hasLimits() ? POLL_INTERVAL : rules.tryLimits(state, false);
        }
        NextStep next = NextStep.of(state, prober.probing(state), turn.get().step(), nowMs);
        if (next.kind() != Kind.ROBOTS) {
            rules.obeyStoredRobots(state);
        }
        boolean rulesKnown = next.kind() != Kind.ROBOTS && next.kind() != Kind.LIMITS;
        if (rulesKnown && (prober.updateChoice(state) || prober.checkLongPoll(state) || reader.updateBlocked(state))) {
            // The state has changed, so the next step may be another.
            return Duration.ZERO;
        }
        if (next.atMs() > nowMs) {
            return Durations.min(Duration.ofMillis(next.atMs() - nowMs), POLL_INTERVAL);
        }
        return switch (next.kind()) {
            case ROBOTS -> Durations.min(rules.tryRobots(state), POLL_INTERVAL);
            case LIMITS -> Durations.min(rules.tryLimits(state, state.rules().needsRecheck(nowMs)), POLL_INTERVAL);
            case PROBE -> prober.tryProbe(state);
            case NEWS, READ, MORE -> Durations.min(reader.tryRead(turn.get()), POLL_INTERVAL);
        };
    }
}
