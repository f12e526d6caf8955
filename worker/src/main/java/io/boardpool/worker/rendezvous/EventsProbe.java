package io.boardpool.worker.rendezvous;

import io.boardpool.coordinator.feed.NewsState;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.mail.Mailbox;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.poll.Freshness;
import io.boardpool.worker.poll.PollFailure;
import io.boardpool.worker.poll.PollResponse;
import io.boardpool.worker.poll.Probe;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The {@code /events} long poll. It first finds the head of the sequence, and then listens there. */
final class EventsProbe implements Probe {
    static final String NAME = "events";

    private static final Duration WAIT = Duration.ofSeconds(25);
    private static final String HEAD = "events_head";
    private static final String SEARCH = "events_seek";

    /** How far the events were searched for mail. A leader of release 0.1.0 moves only {@link #HEAD}. */
    private static final String MAIL_HEAD = "events_mail_head";

    /** The stored state. {@code search} is present while the head is unknown or being verified. */
    private record Cursor(Optional<Long> head, Optional<EventHeadSearch> search) {
        static Cursor of(PollState state) {
            Optional<Long> head = state.hash().optionalNumber(HEAD);
            Optional<EventHeadSearch> search = state.hash().optional(SEARCH).flatMap(EventHeadSearch::parse);
            return new Cursor(
                    head, head.isEmpty() && search.isEmpty() ? Optional.of(EventHeadSearch.FROM_START) : search);
        }

        long since() {
            return search.map(EventHeadSearch::since).orElseGet(head::orElseThrow);
        }
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public String route() {
        return "/events";
    }

    @Override
    public Duration longPoll() {
        return WAIT;
    }

    @Override
    public String position(PollState state) {
        return state.hash().textOr(HEAD, "");
    }

    @Override
    public PollUpdate verifyPosition(PollState state) {
        return new PollUpdate()
                .set(SEARCH, EventHeadSearch.confirming(Cursor.of(state).head().orElse(0L)));
    }

    @Override
    public PollUpdate reset() {
        return new PollUpdate().clear(HEAD, SEARCH, MAIL_HEAD);
    }

    @Override
    public BoardRequest request(PollState state, boolean mayWait) {
        Cursor cursor = Cursor.of(state);
        return request(cursor.since(), mayWait && cursor.search().isEmpty() ? WAIT : Duration.ZERO, EventsPage.SIZE);
    }

    static BoardRequest request(long since, Duration wait, int limit) {
        String target = "/events?since=" + since + "&wait=" + wait.toSeconds() + "&limit=" + limit;
        return new BoardRequest(BoardRequest.POLLER, target, Freshness.NO_CACHE, null, wait);
    }

    /** A proxy may cut a wait short. Half of it still costs less than five requests a minute. */
    static boolean returnedEarly(Duration wait, Duration took) {
        return took.compareTo(wait.dividedBy(2)) < 0;
    }

    @Override
    public Result interpret(PollState state, PollResponse response, PollUpdate update) throws PollFailure {
        Cursor cursor = Cursor.of(state);
        long since = cursor.since();
        EventsPage page = EventsPage.read(response.ok(), since)
                .orElseThrow(
                        () -> new PollFailure("/events answered with something that is not the events after " + since));
        boolean listening = cursor.search().isEmpty();
        if (page.seqs().isEmpty() && listening) {
            Duration wait = response.request().longPoll();
            if (returnedEarly(wait, response.took())) {
                throw new PollFailure("/events returned at once, without waiting");
            }
            update.add(watchMail(state, page, since, true));
            return wait.isZero() ? Result.CURRENT : Result.WORKS;
        }
        boolean byThread = RendezvousReads.fetchesByThread(state);
        cursor.head().ifPresent(head -> {
            if (byThread) {
                update.add(fetch(state, page, head));
            }
            // An item that was removed at once never shows, and looking for it again would cost scans of several pages.
            if (!byThread || state.copy().pages() <= 1) {
                update.add(new ProbeExpectations(state).add(page.named(), head));
            }
        });
        EventHeadSearch search = cursor.search().orElse(EventHeadSearch.FROM_START);
        // The total may count events that are not shown, so an empty page right after a known event is the end.
        boolean overshot = since > 0 && since != search.low();
        boolean hasMore = page.later() > 0 && !(listening && page.seqs().size() < EventsPage.SIZE / 2);
        if (page.seqs().isEmpty() ? overshot : hasMore) {
            if (search.steps() >= EventHeadSearch.MOST_STEPS) {
                throw new PollFailure("/events has no head to be found");
            }
            update.set(SEARCH, page.seqs().isEmpty() ? search.back() : search.forward(page));
            return Result.SEEKING;
        }
        long head = page.seqs().isEmpty() ? since : page.last();
        update.clear(SEARCH).set(HEAD, head);
        // A page that starts at the known head leaves out no event, as one that was listened for does not.
        boolean hasAllEvents = listening
                || cursor.head()
                        .filter(known -> since < known && page.seqs().contains(known))
                        .isPresent();
        update.add(watchMail(state, page, head, hasAllEvents));
        if (!cursor.head().equals(Optional.of(head)) && !(byThread && hasAllEvents && page.onlyNewItems())) {
            // The value includes the time, because a sequence that started again can reach an old number.
            String value = "event " + head + " at " + Instant.ofEpochMilli(state.nowMs());
            update.add(state.schedule().trigger().see(value, !listening || !page.onlyNewItems()));
        }
        return listening ? Result.WORKS : Result.CURRENT;
    }

    private static PollUpdate watchMail(PollState state, EventsPage page, long head, boolean hasAllEvents) {
        Optional<Long> before = state.hash().optionalNumber(HEAD);
        boolean noMail = hasAllEvents
                && before.equals(state.hash().optionalNumber(MAIL_HEAD))
                && before.filter(seq -> !page.mayTellOfMail(seq)).isPresent();
        return Mailbox.watched(state, !noMail).set(MAIL_HEAD, head);
    }

    /** An event that names no thread gets a look at the top, which also spaces the long polls by the gap. */
    private static PollUpdate fetch(PollState state, EventsPage page, long head) {
        List<String> threads = page.named().stream()
                .filter(item -> item.seq() > head)
                .map(EventsPage.NewItem::thread)
                .toList();
        boolean hasNews = !page.seqs().isEmpty() && page.last() > head;
        return hasNews ? state.news().want(threads.isEmpty() ? List.of(NewsState.TOP) : threads) : new PollUpdate();
    }
}
