package io.boardpool.worker.poll;

import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.budget.PublishedRulesStore;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.board.Robots;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads robots.txt and {@code /instructions}: before anything else, daily, and the latter after a 429 too. */
final class RuleReader {
    private static final Logger LOG = LoggerFactory.getLogger(RuleReader.class);
    private static final long DAILY_MS = Duration.ofDays(1).toMillis();
    private static final long SOON_MS = Duration.ofMinutes(10).toMillis();

    private final PollSettings settings;
    private final LeaderRequests requests;
    private final FeedWriter writer;
    private final PublishedRulesStore publishedRules;
    private final FailureCounter robotsFailures;

    RuleReader(PollSettings settings, LeaderRequests requests, FeedWriter writer, PublishedRulesStore publishedRules) {
        this.settings = settings;
        this.requests = requests;
        this.writer = writer;
        this.publishedRules = publishedRules;
        this.robotsFailures =
                new FailureCounter("read of robots.txt", PollField.ROBOTS_FAILURES, PollField.ROBOTS_FAILING, settings);
    }

    /** Returns when to call again, or nothing if the rules are known and polling may go on. */
    Optional<Duration> step(Term term, PollState state) {
        long untilRobots = PollField.NEXT_ROBOTS_MS.number(state) - state.nowMs();
        if (untilRobots <= 0) {
            return Optional.of(requests.withPermit(term, Duration.ZERO, permit -> readRobots(term, state, permit)));
        }
        if (!PollField.ROBOTS.isIn(state)) {
            // RFC 9309: while robots.txt is unreachable, everything counts as disallowed.
            return Optional.of(Duration.ofMillis(untilRobots));
        }
        if (!requests.robots().digest().equals(PollField.ROBOTS.text(state))) {
            requests.obey(new Robots(publishedRules.robots()));
        }
        boolean refused = PollField.REFUSED_MS.number(state) > PollField.INSTRUCTIONS_MS.number(state)
                && PollField.EARLIEST_RECHECK_MS.number(state) <= state.nowMs();
        if (!refused
                && !state.facts().has("no_limits")
                && PollField.NEXT_INSTRUCTIONS_MS.number(state) > state.nowMs()) {
            return Optional.empty();
        }
        if (!requests.allows("/instructions")) {
            conclude(term, state, PublishedLimits.none("is disallowed by robots.txt"), DAILY_MS, refused);
            return Optional.of(Duration.ZERO);
        }
        return Optional.of(
                requests.withPermit(term, Duration.ZERO, permit -> readInstructions(term, state, permit, refused)));
    }

    private void readRobots(Term term, PollState state, Permit permit) {
        long retryMs = settings.backoff()
                .after(PollField.ROBOTS_FAILURES.number(state) + 1)
                .toMillis();
        writer.note(
                term,
                new PollUpdate()
                        .set(PollField.NEXT_ROBOTS_MS, permit.grantedMs() + retryMs)
                        .fields());
        BoardRequest request = BoardRequest.poll("/robots.txt");
        Outcome outcome = requests.send(term, permit, request);
        boolean mayBeAnEdge = Robots.isBare403(outcome);
        Optional<String> text = mayBeAnEdge && PollField.ROBOTS.isIn(state) ? Optional.empty() : Robots.textOf(outcome);
        PollUpdate notes = new PollUpdate();
        if (text.isPresent()) {
            Robots robots = new Robots(text.get());
            publishedRules.storeRobots(term, text.get());
            requests.obey(robots);
            robotsFailures.reset(state, notes);
            notes.set(PollField.ROBOTS, robots.digest())
                    .set(PollField.NEXT_ROBOTS_MS, state.nowMs() + (mayBeAnEdge ? SOON_MS : DAILY_MS));
            if (!robots.digest().equals(PollField.ROBOTS.text(state))) {
                ProbeChoice.reconsider(notes);
            }
        } else if (PollField.ROBOTS.isIn(state)) {
            notes.set(PollField.NEXT_ROBOTS_MS, state.nowMs() + SOON_MS);
        } else {
            Duration wait = robotsFailures.add(state, new PollFailure(request, outcome), notes);
            notes.set(PollField.NEXT_ROBOTS_MS, state.nowMs() + wait.toMillis());
        }
        writer.note(term, notes.fields());
    }

    private void readInstructions(Term term, PollState state, Permit permit, boolean refused) {
        long tries = PollField.INSTRUCTIONS_TRIES.number(state) + 1;
        writer.note(
                term, new PollUpdate().set(PollField.INSTRUCTIONS_TRIES, tries).fields());
        Outcome outcome = requests.send(term, permit, BoardRequest.poll("/instructions"));
        boolean slowDown = outcome instanceof Outcome.Answered answer && answer.asksToSlowDown();
        boolean passing = outcome instanceof Outcome.Answered answer
                ? answer.callsForBackoff()
                : !(outcome instanceof Outcome.Unusable);
        // Nothing else is polled between tries, which the shared backoff spaces out. A 429 is worth waiting out,
        // because this text may be the only way to stop earning them.
        if (passing && tries < (slowDown ? settings.backoff().maxAttempts() : 2)) {
            return;
        }
        conclude(term, state, PublishedLimits.of(outcome), passing ? SOON_MS : DAILY_MS, refused);
    }

    private void conclude(Term term, PollState state, PublishedLimits published, long nextInMs, boolean refused) {
        String note = published.comparedWith(requests.rateLimits());
        publishedRules.publish(term, published.limits(), note);
        LOG.info("Limits: {}.", note);
        // Reloaded, because this read's own 429 must not count as news.
        long now = writer.note(term, Map.of()).nowMs();
        PollUpdate notes = new PollUpdate()
                .clear(PollField.INSTRUCTIONS_TRIES)
                .set(PollField.INSTRUCTIONS_MS, now)
                .set(PollField.NEXT_INSTRUCTIONS_MS, now + nextInMs);
        if (refused && PollField.INSTRUCTIONS_MS.isIn(state)) {
            notes.set(PollField.EARLIEST_RECHECK_MS, now + SOON_MS);
        }
        writer.note(term, notes.fields());
    }
}
