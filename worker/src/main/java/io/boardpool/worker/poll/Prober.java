package io.boardpool.worker.poll;

import static java.util.Objects.requireNonNull;

import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.backoff.BackoffPolicy;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sends the probes. A long poll runs on a thread of its own, so that reads need not wait for it. */
final class Prober {
    private static final Map<ProbeMode, Probe> PROBES = Map.of(
            ProbeMode.EVENTS,
            new EventsProbe(),
            ProbeMode.METRICS,
            CounterProbe.METRICS,
            ProbeMode.HEALTH,
            CounterProbe.HEALTH);

    private record Sent(BoardRequest request, Outcome outcome, Duration took) {}

    /** {@code place} is what the notes said of the probe when the long poll began. */
    private record Listening(Term term, String place, CompletableFuture<Sent> answer) {}

    private final PollSettings settings;
    private final LeaderRequests requests;
    private final FeedWriter writer;
    private final ProbeChoice choice;
    private final FailureCounter failures;
    private @Nullable Listening listening;

    Prober(PollSettings settings, LeaderRequests requests, FeedWriter writer) {
        this.settings = settings;
        this.requests = requests;
        this.writer = writer;
        this.choice = new ProbeChoice(settings);
        this.failures = new FailureCounter("probe", PollField.PROBE_FAILURES, PollField.PROBE_FAILING, settings);
    }

    /** Does what needs no permit: chooses the probe, and takes a long poll's answer. True if the notes changed. */
    boolean tidy(Term term, PollState state) {
        Optional<PollUpdate> restart = choice.restart(state);
        if (restart.isPresent()) {
            writer.note(term, restart.get().fields());
            return true;
        }
        ProbeMode mode = choice.current(state);
        if (mode != ProbeMode.OFF
                && !requests.allows(probe(state).request(state, true).target())) {
            PollUpdate notes = new PollUpdate();
            choice.giveUp(state, "robots.txt disallows " + mode.path(), Duration.ofDays(1), notes);
            writer.note(term, notes.fields());
            return true;
        }
        if (listening != null
                && !(listening.term().equals(term) && listening.place().equals(place(state)))) {
            listening = null;
        }
        if (listening == null || !listening.answer().isDone() || !EventsProbe.isListening(state)) {
            return false;
        }
        CompletableFuture<Sent> answer = listening.answer();
        listening = null;
        // It ends in an exception if the term or Redis failed while it waited for a redirect's permit.
        if (!answer.isCompletedExceptionally()) {
            conclude(term, state, answer.join());
        }
        return true;
    }

    long dueAtMs(PollState state) {
        // While a read is pending, another event would tell us nothing, and on a busy board would come at once.
        boolean idle =
                wouldListen(state) && (listening != null || state.schedule().isTriggered());
        boolean pointless = choice.current(state) == ProbeMode.OFF || PollField.BLOCKED.isIn(state);
        long listenMs = wouldListen(state) ? PollField.EARLIEST_LISTEN_MS.number(state) : 0;
        return pointless || idle ? Long.MAX_VALUE : Math.max(listenMs, PollField.NEXT_PROBE_MS.number(state));
    }

    /** True until the probe has a first value, or has failed. A read before that would have to be repeated. */
    boolean goesFirst(PollState state) {
        return !PollField.PROBE_FAILURES.isIn(state)
                && (!PollField.PROBE_SEEN.isIn(state) || PollField.MISS_SUSPECTS.isIn(state));
    }

    Duration tryProbe(Term term, PollState state) {
        return requests.withPermit(term, wouldListen(state) ? EventsProbe.WAIT : Duration.ZERO, permit -> {
            // A long poll that dies with its leader has to be replaced, but not by a crash loop's every start.
            Duration interval = isEvents(state) ? settings.backoff().base() : settings.probeInterval();
            long next = permit.grantedMs()
                    + BackoffPolicy.jittered(Durations.max(interval, crawlDelay()))
                            .toMillis();
            PollState ahead = writer.note(
                    term, new PollUpdate().set(PollField.NEXT_PROBE_MS, next).fields());
            BoardRequest request = probe(state).request(state, !permit.goesFirst());
            Supplier<Sent> send = () -> {
                long began = requests.ticker().nanos();
                Outcome outcome = requests.send(term, permit, request);
                return new Sent(
                        request, outcome, Duration.ofNanos(requests.ticker().nanos() - began));
            };
            if (request.longPoll().isZero()) {
                conclude(term, ahead, send.get());
            } else {
                listening = new Listening(term, place(state), requests.inBackground(send));
            }
        });
    }

    private void conclude(Term term, PollState state, Sent sent) {
        PollUpdate notes = new PollUpdate();
        try {
            Outcome.Answered answer = PollFailure.expect(sent.request(), sent.outcome(), 200);
            Probe.Showing showing = probe(state).interpret(state, sent.request(), answer, sent.took(), notes);
            if (showing == Probe.Showing.WORKS) {
                failures.reset(state, notes);
                notes.clear(PollField.PROBE_STRIKES, PollField.PROBE_FAILING_SINCE_MS);
            }
            if (showing != Probe.Showing.SEEKING) {
                MissedChanges.settle(state, notes.changes(PollField.PROBE_SEEN, state), notes);
            }
            if (isEvents(state)) {
                notes.set(
                        PollField.NEXT_PROBE_MS,
                        state.nowMs()
                                + Math.max(0, crawlDelay().minus(sent.took()).toMillis()));
            }
        } catch (PollFailure failure) {
            if (choice.afterFailure(state, failure, notes)) {
                notes.set(PollField.NEXT_PROBE_MS, state.nowMs() + crawlDelay().toMillis());
            } else {
                long retry = state.nowMs() + failures.add(state, failure, notes).toMillis();
                notes.set(PollField.NEXT_PROBE_MS, Math.max(retry, PollField.NEXT_PROBE_MS.number(state)));
                if (isEvents(state)) {
                    // A board that was away may have come back with another sequence.
                    EventsProbe.confirmHead(state, notes);
                }
            }
        }
        writer.note(term, notes.fields());
    }

    private Probe probe(PollState state) {
        return requireNonNull(PROBES.get(choice.current(state)));
    }

    private boolean isEvents(PollState state) {
        return choice.current(state) == ProbeMode.EVENTS;
    }

    private boolean wouldListen(PollState state) {
        return isEvents(state) && EventsProbe.isListening(state);
    }

    private Duration crawlDelay() {
        return requests.robots().crawlDelay();
    }

    private static String place(PollState state) {
        return PollField.PROBE.text(state) + " " + PollField.EVENTS_HEAD.text(state);
    }
}
