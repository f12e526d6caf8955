package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.PollState;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Which probe is in use, and when {@code --probe auto} gives one up or tries it again. */
final class ProbeChoice {
    private static final Logger LOG = LoggerFactory.getLogger(ProbeChoice.class);
    private static final Set<Integer> NO_SUCH_ROUTE = Set.of(401, 403, 404, 405, 410, 501);
    private static final int STRIKES = 3;

    private final PollSettings settings;

    ProbeChoice(PollSettings settings) {
        this.settings = settings;
    }

    /** Makes the next pass start from the best probe again. */
    static void reconsider(PollUpdate notes) {
        notes.set(PollField.PROBE_RETRY_MS, 1);
    }

    ProbeMode current(PollState state) {
        return Stream.of(ProbeMode.values())
                .filter(mode -> mode != ProbeMode.AUTO && mode.word().equals(PollField.PROBE.text(state)))
                .findFirst()
                .orElse(ProbeMode.OFF);
    }

    /** The notes that start on the best probe, if that is due: at first, after a change of flag, and daily. */
    Optional<PollUpdate> restart(PollState state) {
        boolean retry = PollField.PROBE_RETRY_MS.isIn(state) && PollField.PROBE_RETRY_MS.number(state) <= state.nowMs();
        if (!retry && PollField.PROBE_MODE.text(state).equals(settings.probe().word())) {
            return Optional.empty();
        }
        ProbeMode best = settings.probe() == ProbeMode.AUTO ? ProbeMode.EVENTS : settings.probe();
        return Optional.of(use(best, new PollUpdate())
                .set(PollField.PROBE_MODE, settings.probe().word())
                .clear(PollField.PROBE_RETRY_MS, PollField.PROBE_NOTE));
    }

    /** Returns true if the probe was given up. */
    boolean afterFailure(PollState state, PollFailure failure, PollUpdate notes) {
        boolean askedToWait = failure.status() == 429 || (failure.turnedAway() && failure.boardSetTheWait());
        if (settings.probe() != ProbeMode.AUTO || askedToWait) {
            return false;
        }
        long failures = PollField.PROBE_STRIKES.number(state) + 1;
        notes.set(PollField.PROBE_STRIKES, failures);
        if (failures == 1) {
            notes.set(PollField.PROBE_FAILING_SINCE_MS, state.nowMs());
        }
        boolean gone = NO_SUCH_ROUTE.contains(failure.status()) && !failure.turnedAway();
        // When the whole board is down, the route is not to blame. A read that works meanwhile shows that it is up.
        boolean boardIsUp = !failure.heldThePool()
                || PollField.LAST_SUCCESS_MS.number(state) > PollField.PROBE_FAILING_SINCE_MS.number(state);
        if (gone || (failures >= STRIKES && boardIsUp)) {
            // Every board has /health, so to lose that too is more likely a host's error page than the board's word.
            boolean lasting = (gone || !failure.heldThePool()) && current(state) != ProbeMode.HEALTH;
            giveUp(state, String.valueOf(failure.getMessage()), Duration.ofHours(lasting ? 24 : 1), notes);
            return true;
        }
        if (failures == STRIKES - 1 && failure.heldThePool()) {
            notes.set(PollField.FORCE_READ, 1);
        }
        return false;
    }

    /** Steps down to the next best probe, or to none if the flag names one. */
    void giveUp(PollState state, String why, Duration retryIn, PollUpdate notes) {
        ProbeMode next = settings.probe() == ProbeMode.AUTO ? current(state).nextBest() : ProbeMode.OFF;
        String earlier = PollField.PROBE_NOTE.text(state);
        long retryAt = state.nowMs() + retryIn.toMillis();
        use(next, notes)
                .set(PollField.PROBE_NOTE, earlier.isEmpty() ? why : earlier + "; " + why)
                .set(
                        PollField.PROBE_RETRY_MS,
                        PollField.PROBE_RETRY_MS.isIn(state)
                                ? Math.min(retryAt, PollField.PROBE_RETRY_MS.number(state))
                                : retryAt);
        LOG.info(
                "Probe: {}, so {}.",
                why,
                next == ProbeMode.OFF ? "only scheduled reads are left" : "trying " + next.path());
    }

    private static PollUpdate use(ProbeMode probe, PollUpdate notes) {
        return notes.set(PollField.PROBE, probe.word())
                .clear(
                        PollField.NEXT_PROBE_MS,
                        PollField.PROBE_FAILURES,
                        PollField.PROBE_FAILING,
                        PollField.PROBE_FAILING_SINCE_MS)
                .clear(PollField.PROBE_STRIKES, PollField.EVENTS_HEAD, PollField.EVENTS_SEEK, PollField.MISS_SUSPECTS)
                .clear(PollField.PROBE_FRESHNESS);
    }
}
