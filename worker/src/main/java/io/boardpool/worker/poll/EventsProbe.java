package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.PollState;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** The {@code /events} long poll. It first finds the head of the sequence, and then listens there. */
final class EventsProbe implements Probe {
    static final Duration WAIT = Duration.ofSeconds(25);

    static boolean isListening(PollState state) {
        return seek(state).isEmpty();
    }

    /** Makes the next request check that the head is still there. */
    static void confirmHead(PollState state, PollUpdate notes) {
        notes.set(PollField.EVENTS_SEEK, EventHeadSearch.confirming(PollField.EVENTS_HEAD.number(state)));
    }

    private static Optional<EventHeadSearch> seek(PollState state) {
        return EventHeadSearch.parse(PollField.EVENTS_SEEK.text(state))
                .or(() ->
                        PollField.EVENTS_HEAD.isIn(state) ? Optional.empty() : Optional.of(EventHeadSearch.FROM_START));
    }

    @Override
    public BoardRequest request(PollState state, boolean mayWait) {
        Duration wait = mayWait && isListening(state) ? WAIT : Duration.ZERO;
        String target = "/events?since=" + since(state) + "&wait=" + wait.toSeconds() + "&limit=" + EventsPage.SIZE;
        return new BoardRequest(BoardRequest.POLLER, target, Freshness.NO_CACHE, null, wait);
    }

    @Override
    public Showing interpret(
            PollState state, BoardRequest request, Outcome.Answered answer, Duration took, PollUpdate notes)
            throws PollFailure {
        long since = since(state);
        EventsPage page = EventsPage.read(answer, since)
                .orElseThrow(
                        () -> new PollFailure("/events answered with something that is not the events after " + since));
        boolean listening = isListening(state);
        if (page.seqs().isEmpty() && listening) {
            // A proxy may cut a wait short. Half of it still costs less than five requests a minute.
            if (took.compareTo(request.longPoll().dividedBy(2)) < 0) {
                throw new PollFailure("/events returned at once, without waiting");
            }
            return request.longPoll().isZero() ? Showing.CURRENT : Showing.WORKS;
        }
        EventHeadSearch seek = seek(state).orElse(EventHeadSearch.FROM_START);
        // The total may count events that are not shown, so an empty page right after a known event is the end.
        boolean atKnownEvent = since > 0 && since == seek.low();
        boolean goesOn = page.later() > 0 && !(listening && page.seqs().size() < EventsPage.SIZE / 2);
        if (PollField.EVENTS_HEAD.isIn(state)) {
            ExpectedChange.expect(
                    state,
                    page.named().stream().filter(item -> item.seq() > PollField.EVENTS_HEAD.number(state)),
                    notes);
        }
        if (page.seqs().isEmpty() ? since > 0 && !atKnownEvent : goesOn) {
            if (seek.steps() >= EventHeadSearch.MOST_STEPS) {
                throw new PollFailure("/events has no head to be found");
            }
            notes.set(PollField.EVENTS_SEEK, page.seqs().isEmpty() ? seek.back() : seek.onward(page));
            return Showing.SEEKING;
        }
        long head = page.seqs().isEmpty() ? since : page.last();
        notes.clear(PollField.EVENTS_SEEK).set(PollField.EVENTS_HEAD, head);
        if (!PollField.EVENTS_HEAD.text(state).equals(Long.toString(head))) {
            // With the time, because a sequence that started again can come by an old number.
            notes.set(PollField.PROBE_SEEN, "event " + head + " at " + Instant.ofEpochMilli(state.nowMs()));
            if (!listening || !page.onlyNewItems()) {
                notes.set(PollField.PROBE_DEEP, true);
            }
        }
        return listening ? Showing.WORKS : Showing.CURRENT;
    }

    private static long since(PollState state) {
        return seek(state).map(EventHeadSearch::since).orElse(PollField.EVENTS_HEAD.number(state));
    }
}
