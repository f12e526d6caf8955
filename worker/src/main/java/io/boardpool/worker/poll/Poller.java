package io.boardpool.worker.poll;

import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.budget.PublishedRulesStore;
import io.boardpool.coordinator.election.NotLeaderException;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.worker.board.BoardClock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The leader's loop. One pass does at most one thing: a probe, a read, or a look at the board's rules. */
public final class Poller {
    /** Operators and other workers write to the schedule too, so it is read again this often. */
    private static final Duration POLL_INTERVAL = Duration.ofMillis(500);

    private final Supplier<Optional<Term>> terms;
    private final FeedWriter writer;
    private final Publisher publisher;
    private final RuleReader rules;
    private final Prober prober;
    private final BoardReader reader;
    private final BoardClock clock;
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
        this.readBack = readBack;
        this.terms = terms;
        this.clock = requests.clock();
        this.writer = writer;
        this.publisher = publisher;
        this.rules = new RuleReader(settings, requests, writer, publishedRules);
        this.prober = new Prober(settings, requests, writer);
        this.reader = new BoardReader(settings, requests, writer, publisher);
    }

    /** Does what is due, and returns when to call again. */
    public Duration pollOnce() {
        Optional<Term> term = terms.get();
        if (term.isEmpty()) {
            publisher.forget();
            return POLL_INTERVAL;
        }
        try {
            return poll(term.get());
        } catch (NotLeaderException | Publisher.OvertakenException e) {
            publisher.forget();
            return POLL_INTERVAL;
        }
    }

    private Duration poll(Term term) {
        PollState state = writer.note(term, Map.of());
        if (PollField.CLOCK_OFFSET.isIn(state)) {
            clock.inherit(PollField.CLOCK_OFFSET.number(state));
        }
        if (state.canSettleDoubts()) {
            readBack.accept(Duration.ofMillis(PollField.CLOCK_OFFSET.number(state)));
        }
        Optional<Duration> rulesFirst = rules.step(term, state);
        if (rulesFirst.isPresent()) {
            return Durations.min(rulesFirst.get(), POLL_INTERVAL);
        }
        if (prober.tidy(term, state) || reader.tidy(term, state)) {
            return Duration.ZERO;
        }
        long now = state.nowMs();
        long probeAt = prober.dueAtMs(state);
        long readAt = state.schedule().dueAtMs().orElse(Long.MAX_VALUE);
        if (probeAt <= now && (readAt > now || prober.goesFirst(state))) {
            return prober.tryProbe(term, state);
        }
        if (readAt <= now) {
            return reader.tryRead(term, state);
        }
        return Durations.min(Duration.ofMillis(Math.min(probeAt, readAt) - now), POLL_INTERVAL);
    }
}
