package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.feed.ProbeState;
import io.boardpool.worker.board.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** When {@code --probe auto} gives a probe up for the next best, and when it tries the best again. */
record ProbeChoice(List<Probe> probes, boolean pollsNews, ProbeMode flag) {
    private static final Logger LOG = LoggerFactory.getLogger(ProbeChoice.class);
    private static final Set<Integer> NO_SUCH_ROUTE = Set.of(401, 403, 404, 405, 410, 501);
    private static final int MOST_ROUTE_FAILURES = 3;

    /** Starts from the best probe if that is due: at first, after a change of the flag, and at the time for a retry. */
    Optional<PollUpdate> restart(PollState state) {
        ProbeState stored = state.probe();
        if (stored.flag().equals(flag.word()) && stored.retryBestMs().orElse(Long.MAX_VALUE) > state.nowMs()) {
            return Optional.empty();
        }
        String best = flag == ProbeMode.AUTO ? nameOf(probes.stream().findFirst()) : flag.word();
        // The lists themselves are then asked for what has changed, and the status says so.
        boolean byNews = flag == ProbeMode.AUTO && pollsNews;
        return Optional.of(resetAll().add(stored.restart(flag.word(), byNews ? "news" : best)));
    }

    /** Adds what the failure means for the choice to {@code update}. Returns true if the probe was given up. */
    boolean afterFailure(PollState state, Probe probe, PollFailure failure, PollUpdate update) {
        if (flag != ProbeMode.AUTO || failure.isAnswer(ProbeChoice::asksToWait)) {
            return false;
        }
        long routeFailures = state.probe().routeFailures() + 1;
        update.add(state.probe().countRouteFailure(state.nowMs()));
        boolean gone = failure.isAnswer(answer -> NO_SUCH_ROUTE.contains(answer.status()) && !answer.isTurnedAway());
        // When the whole board is down, the route is not at fault. A read that works meanwhile shows that it is up.
        boolean boardIsUp = !failure.heldThePool()
                || state.copy().lastSuccessMs() > state.probe().firstRouteFailureMs();
        if (gone || (routeFailures >= MOST_ROUTE_FAILURES && boardIsUp)) {
            // If even the last probe fails, a host's error page is the likely cause, and that does not last.
            boolean lasting = (gone || !failure.heldThePool()) && after(probe).isPresent();
            update.add(giveUp(state, probe, String.valueOf(failure.getMessage()), Duration.ofHours(lasting ? 24 : 1)));
            return true;
        }
        if (routeFailures == MOST_ROUTE_FAILURES - 1 && failure.heldThePool()) {
            update.add(state.schedule().force());
        }
        return false;
    }

    /** Steps down to the next best probe, or to none if the flag names this one. */
    PollUpdate giveUp(PollState state, Probe probe, String why, Duration retryIn) {
        Optional<Probe> next = flag == ProbeMode.AUTO ? after(probe) : Optional.empty();
        LOG.info(
                "Probe: {}, so {}.",
                why,
                next.map(other -> "trying " + other.route()).orElse("only scheduled reads are left"));
        return resetAll().add(state.probe().stepDown(nameOf(next), why, state.msAfter(retryIn)));
    }

    private Optional<Probe> after(Probe probe) {
        return probes.stream().skip(probes.indexOf(probe) + 1L).findFirst();
    }

    private PollUpdate resetAll() {
        PollUpdate update = new PollUpdate();
        probes.forEach(probe -> update.add(probe.reset()));
        return update;
    }

    private static String nameOf(Optional<Probe> probe) {
        return probe.map(Probe::name).orElse(ProbeMode.OFF.word());
    }

    private static boolean asksToWait(Outcome.Answered answer) {
        return answer.status() == 429 || (answer.isTurnedAway() && answer.boardWait() != null);
    }
}
