package io.boardpool.worker.poll;

import io.boardpool.coordinator.budget.PublishedRulesStore;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.feed.RulesState;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.board.Robots;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads robots.txt and the board's published limits. */
record RuleReader(
        ReadProfile profile,
        PollSettings settings,
        LeaderRequests requests,
        FeedWriter writer,
        PublishedRulesStore store) {
    private static final Logger LOG = LoggerFactory.getLogger(RuleReader.class);
    private static final long DAILY_MS = Duration.ofDays(1).toMillis();
    private static final long SOON_MS = Duration.ofMinutes(10).toMillis();

    /** Takes up a robots.txt that another leader has read. */
    void obeyStoredRobots(PollState state) {
        if (!isStored(requests.gateway().robots(), state)) {
            requests.gateway().obey(new Robots(store.robots()));
        }
    }

    Duration tryRobots(PollState state) {
        return requests.withPermit(state.term(), Duration.ZERO, permit -> {
            Duration retry =
                    settings.backoff().after(state.rules().robotsFailures().count() + 1);
            writer.update(state.term(), state.rules().readRobotsAt(permit.grantedMs() + retry.toMillis()));
            requests.send(
                    state.term(),
                    permit,
                    BoardRequest.poll("/robots.txt"),
                    response -> writer.update(state.term(), takeRobots(state, response)));
        });
    }

    /** {@code isRecheck} says that a 429 has called for this read. */
    Duration tryLimits(PollState state, boolean isRecheck) {
        String route = profile.limitsRoute();
        if (route.isEmpty()) {
            publishLimits(state, PublishedLimits.none("the board publishes no limits"), DAILY_MS, isRecheck);
            return Duration.ZERO;
        }
        if (!requests.gateway().allows(route)) {
            publishLimits(state, PublishedLimits.none(route + " is disallowed by robots.txt"), DAILY_MS, isRecheck);
            return Duration.ZERO;
        }
        return requests.withPermit(state.term(), Duration.ZERO, permit -> {
            writer.update(state.term(), state.rules().tryLimits());
            requests.send(
                    state.term(), permit, BoardRequest.poll(route), response -> takeLimits(state, response, isRecheck));
        });
    }

    private PollUpdate takeRobots(PollState state, PollResponse response) {
        RulesState rules = state.rules();
        boolean hasCopy = rules.robotsDigest().isPresent();
        // Such a 403 may come from a CDN in front of the board, so it replaces no copy and is checked again soon.
        boolean doubtful = Robots.isBare403(response.outcome());
        Optional<String> text = Robots.textOf(response.outcome());
        if (hasCopy && (doubtful || text.isEmpty())) {
            return rules.readRobotsAt(state.nowMs() + SOON_MS);
        }
        FailurePolicy robotsFailures = new FailurePolicy("read of robots.txt", settings);
        PollUpdate update = new PollUpdate();
        if (text.isEmpty()) {
            PollFailure failure = new PollFailure(response.request(), response.outcome());
            return update.add(
                    rules.readRobotsAt(robotsFailures.add(rules.robotsFailures(), failure, state.nowMs(), update)));
        }
        Robots robots = new Robots(text.get());
        store.storeRobots(state.term(), text.get());
        requests.gateway().obey(robots);
        update.add(robotsFailures.reset(rules.robotsFailures()))
                .add(rules.useRobots(robots.digest()))
                .add(rules.readRobotsAt(state.nowMs() + (doubtful ? SOON_MS : DAILY_MS)));
        return isStored(robots, state) ? update : update.add(state.probe().retryBestNow());
    }

    private void takeLimits(PollState state, PollResponse response, boolean isRecheck) {
        boolean temporary = PollFailure.holdsThePool(response.outcome());
        // Nothing else is polled between tries, and the pool's hold spaces them out. A 429 gets more tries, because
        // the limits may be the only way to avoid the next one.
        boolean slowDown = response.outcome() instanceof Outcome.Answered answer && answer.asksToSlowDown();
        int mostTries = slowDown ? settings.backoff().maxAttempts() : 2;
        if (!temporary || state.rules().limitsTries() + 1 >= mostTries) {
            publishLimits(state, PublishedLimits.of(profile, response), temporary ? SOON_MS : DAILY_MS, isRecheck);
        }
    }

    private void publishLimits(PollState state, PublishedLimits published, long nextInMs, boolean isRecheck) {
        String comparison = published.comparedWith(requests.rateLimits());
        store.publish(state.term(), published.limits(), comparison);
        LOG.info("Limits: {}.", comparison);
        // The time must come from Redis, so that a 429 of this very read is not later and causes no recheck.
        long nowMs = writer.load(state.term()).nowMs();
        PollUpdate update = state.rules().finishLimits(nowMs, nowMs + nextInMs);
        if (isRecheck && state.rules().limitsReadMs() > 0) {
            update.add(state.rules().noRecheckBefore(nowMs + SOON_MS));
        }
        writer.update(state.term(), update);
    }

    private static boolean isStored(Robots robots, PollState state) {
        return state.rules().robotsDigest().equals(Optional.of(robots.digest()));
    }
}
