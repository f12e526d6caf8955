package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.PollState;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.poll.Pager.Coverage;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * A read's pass over the board's pages, and all that it has found so far. It does no I/O: the caller sends {@link
 * #nextRequest} whenever it has a permit, and hands the response to {@link #accept}.
 */
final class Scan {
    private static final int MOST_PAGES = 10_000;

    final ReadAttempt read;
    final BoardDiff diff;
    final Pager pager;
    final Freshness freshness;

    private final String route;

    /** If page one gives this as the time of the board's last change, the scan ends there. Empty to read on regardless. */
    private final String stopAt;

    private int pages;
    private long requestedMs;

    /** {@code inFull} rules out both validators and an early end. */
    Scan(ReadProfile profile, ReadAttempt read, BoardDiff diff, boolean inFull) {
        PollState state = read.state();
        this.read = read;
        this.diff = diff;
        this.pager = profile.pagers().start(diff, state, !inFull && state.hasBaseline() && read.mayUseValidators());
        // Before the baseline a copy of any age will do, since it makes no event.
        this.freshness = state.hasBaseline() ? Freshness.of(state.copy()) : new Freshness("", 0);
        this.route = profile.route();
        this.stopAt = !inFull && read.mayStopEarly() ? state.copy().updatedAt() : "";
    }

    int pages() {
        return pages;
    }

    BoardRequest nextRequest() {
        Pager.Page page = pager.next().orElseThrow();
        Map<String, String> headers = new HashMap<>(page.conditions());
        if (read.bypassesCaches()) {
            headers.putAll(Freshness.NO_CACHE);
        }
        requestedMs = nowMs();
        return new BoardRequest(BoardRequest.POLLER, page.target(), headers, null, Duration.ZERO);
    }

    /** Returns how the scan ended, or nothing if it needs another page. */
    Optional<Coverage> accept(PollResponse response) throws PollFailure {
        long receivedMs = nowMs();
        boolean conditional = !pager.next().orElseThrow().conditions().isEmpty();
        Optional<Outcome.Answered> notModified = response.answer(304);
        Outcome.Answered answer = conditional && notModified.isPresent() ? notModified.get() : response.ok();
        String updatedAt = pager.accept(answer);
        pages++;
        if (!freshness.admit(answer, updatedAt, requestedMs, receivedMs)) {
            return Optional.of(Coverage.STALE_COPY);
        }
        if (pager.next().isEmpty()) {
            return Optional.of(pager.coverage());
        }
        if (pages == 1 && !stopAt.isEmpty() && stopAt.equals(updatedAt)) {
            return Optional.of(Coverage.FIRST_PAGE);
        }
        if (pages == MOST_PAGES) {
            throw new PollFailure(route + " is not a board: its pages never end");
        }
        return Optional.empty();
    }

    private long nowMs() {
        return Math.max(read.beganMs(), read.state().nowMs());
    }
}
