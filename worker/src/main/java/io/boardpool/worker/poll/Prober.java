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
    private final Failures failures;
    private @Nullable Listening listening;

    Prober(PollSettings settings, LeaderRequests requests, FeedWriter writer) {
        this.settings = settings;
        this.requests = requests;
        this.writer = writer;
        this.choice = new ProbeChoice(settings);
        this.failures = new Failures("probe", Note.PROBE_FAILURES, Note.PROBE_FAILING, settings);
    }

    /** Does what needs no token: chooses the probe, and takes a long poll's answer. True if the notes changed. */
    boolean tidy(Term term, PollState state) {
        Optional<Notes> restart = choice.restart(state);
        if (restart.isPresent()) {
            writer.note(term, restart.get().fields());
            return true;
        }
        ProbeMode mode = choice.current(state);
        if (mode != ProbeMode.OFF
                && !requests.allows(probe(state).request(state, true).target())) {
            Notes notes = new Notes();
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
        // It ends in an exception if the term or Redis failed while it waited for a redirect's token.
        if (!answer.isCompletedExceptionally()) {
            conclude(term, state, answer.join());
        }
        return true;
    }

    long dueAtMs(PollState state) {
        // While a read is pending, another event would tell us nothing, and on a busy board would come at once.
        boolean idle =
                wouldListen(state) && (listening != null || state.schedule().isTriggered());
        boolean pointless = choice.current(state) == ProbeMode.OFF || Note.BLOCKED.isIn(state);
        long listenMs = wouldListen(state) ? Note.EARLIEST_LISTEN_MS.number(state) : 0;
        return pointless || idle ? Long.MAX_VALUE : Math.max(listenMs, Note.NEXT_PROBE_MS.number(state));
    }

    /** True until the probe has a first value, or has failed. A read before that would have to be repeated. */
    boolean goesFirst(PollState state) {
        return !Note.PROBE_FAILURES.isIn(state) && (!Note.PROBE_SEEN.isIn(state) || Note.MISS_SUSPECTS.isIn(state));
    }

    Duration tryProbe(Term term, PollState state) {
        return requests.withToken(term, wouldListen(state) ? EventsProbe.WAIT : Duration.ZERO, token -> {
            // A long poll that dies with its leader has to be replaced, but not by a crash loop's every start.
            Duration interval = isEvents(state) ? settings.backoff().base() : settings.probeInterval();
            long next = token.grantedMs()
                    + BackoffPolicy.jittered(Durations.max(interval, crawlDelay()))
                            .toMillis();
            PollState ahead =
                    writer.note(term, new Notes().set(Note.NEXT_PROBE_MS, next).fields());
            BoardRequest request = probe(state).request(state, !token.goesFirst());
            Supplier<Sent> send = () -> {
                long began = System.nanoTime();
                Outcome outcome = requests.send(term, token, request);
                return new Sent(request, outcome, Duration.ofNanos(System.nanoTime() - began));
            };
            if (request.longPoll().isZero()) {
                conclude(term, ahead, send.get());
            } else {
                listening = new Listening(term, place(state), requests.inBackground(send));
            }
        });
    }

    private void conclude(Term term, PollState state, Sent sent) {
        Notes notes = new Notes();
        try {
            Outcome.Answered answer = PollFailure.expect(sent.request(), sent.outcome(), 200);
            Probe.Showing showing = probe(state).interpret(state, sent.request(), answer, sent.took(), notes);
            if (showing == Probe.Showing.WORKS) {
                failures.reset(state, notes);
                notes.clear(Note.PROBE_STRIKES, Note.PROBE_FAILING_SINCE_MS);
            }
            if (showing != Probe.Showing.SEEKING) {
                Misses.settle(state, notes.changes(Note.PROBE_SEEN, state), notes);
            }
            if (isEvents(state)) {
                notes.set(
                        Note.NEXT_PROBE_MS,
                        state.nowMs()
                                + Math.max(0, crawlDelay().minus(sent.took()).toMillis()));
            }
        } catch (PollFailure failure) {
            if (choice.afterFailure(state, failure, notes)) {
                notes.set(Note.NEXT_PROBE_MS, state.nowMs() + crawlDelay().toMillis());
            } else {
                long retry = state.nowMs() + failures.add(state, failure, notes).toMillis();
                notes.set(Note.NEXT_PROBE_MS, Math.max(retry, Note.NEXT_PROBE_MS.number(state)));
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
        return Note.PROBE.text(state) + " " + Note.EVENTS_HEAD.text(state);
    }
}
