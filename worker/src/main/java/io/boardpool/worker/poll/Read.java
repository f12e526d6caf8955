package io.boardpool.worker.poll;

import io.boardpool.coordinator.feed.FailureCount;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.poll.Pager.Coverage;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * A scan or a read of the news that is under way, and all that it has found and not yet published. It does no I/O: the
 * caller sends {@link #nextRequest} whenever it has a permit, and hands the response to {@link #accept}.
 */
final class Read {
    private static final int MOST_PAGES = 100_000;

    /** After so many failures in a row, a server error is taken to be that of the page. */
    private static final int FAILURES_BEFORE_A_SKIP = 2;

    final SectionReads section;
    final ReadAttempt attempt;
    final BoardDiff diff;
    final Pager pager;
    final Freshness freshness;

    /** If page one gives this as the time of the board's last change, the read ends there. Empty to read on regardless. */
    private final String stopAt;

    private int pages;
    private long requestedMs;

    /** The failures in a row before its present page. */
    private FailureCount failures;

    /** Whether its last page failed, so that it waits for the stored time of a retry. */
    private boolean stalled;

    Read(
            SectionReads section,
            ReadAttempt attempt,
            BoardDiff diff,
            Pager pager,
            FailureCount failures,
            boolean mayStopEarly) {
        PollState state = attempt.state();
        this.section = section;
        this.attempt = attempt;
        this.diff = diff;
        this.pager = pager;
        this.failures = failures;
        // Before the baseline a copy of any age will do, since it makes no event.
        this.freshness = state.isLoaded() ? Freshness.of(state.copy()) : new Freshness("", 0);
        this.stopAt = mayStopEarly ? state.copy().updatedAt() : "";
    }

    int pages() {
        return pages;
    }

    FailureCount failures() {
        return failures;
    }

    boolean isStalled() {
        return stalled;
    }

    /** All that happened on the board before this time is on its pages. */
    long copyMs() {
        return Math.min(attempt.beganMs(), freshness.earliestMs());
    }

    /** Goes on after pages that an earlier leader read. */
    void resumeAfter(int earlierPages, long copyMs) {
        pages = earlierPages;
        freshness.includeCopyFrom(copyMs);
        stalled = true;
    }

    void stall() {
        stalled = true;
        failures = new FailureCount(failures.activity(), failures.count() + 1, failures.failing());
    }

    BoardRequest nextRequest(Map<String, String> ofProfile) {
        Pager.Page page = pager.next().orElseThrow();
        Map<String, String> headers = new HashMap<>(ofProfile);
        headers.putAll(page.conditions());
        if (stalled || attempt.bypassesCaches()) {
            headers.putAll(Freshness.NO_CACHE);
        }
        requestedMs = nowMs();
        return new BoardRequest(BoardRequest.POLLER, page.target(), headers, null, Duration.ZERO);
    }

    /**
     * Returns how the read ended, or nothing if it needs another page.
     *
     * @param editedMs when the news last changed the items, which no older copy of a page may undo
     */
    Optional<Coverage> accept(PollResponse response, long editedMs) throws PollFailure {
        long receivedMs = nowMs();
        String updatedAt = "";
        if (!skips(response)) {
            boolean conditional = !pager.next().orElseThrow().conditions().isEmpty();
            Optional<Outcome.Answered> notModified = response.answer(304);
            Outcome.Answered answer = conditional && notModified.isPresent() ? notModified.get() : response.ok();
            if (editedMs > attempt.beganMs()
                    && answer.age().isCached()
                    && requestedMs - answer.age().most().toMillis() < editedMs) {
                throw new PollFailure("a cache served a page of " + section.route() + " from before the latest news");
            }
            updatedAt = pager.accept(answer);
            if (!freshness.admit(answer, updatedAt, requestedMs, receivedMs)) {
                return Optional.of(Coverage.STALE_COPY);
            }
        }
        pages++;
        // Page one working again says nothing about a later page that keeps failing.
        failures = stalled ? failures.none() : failures;
        stalled = false;
        if (pager.next().isEmpty()) {
            return Optional.of(pager.coverage());
        }
        if (pages == 1 && !stopAt.isEmpty() && stopAt.equals(updatedAt)) {
            return Optional.of(Coverage.FIRST_PAGE);
        }
        if (pages >= MOST_PAGES) {
            throw new PollFailure(section.route() + " is not a board: its pages never end");
        }
        return Optional.empty();
    }

    /** Offers the pager a refusal that may concern this page alone. True if the read goes on without it. */
    private boolean skips(PollResponse response) {
        Outcome outcome = response.outcome();
        if (outcome instanceof Outcome.Unusable unusable) {
            return pager.skip(unusable.status());
        }
        if (!(outcome instanceof Outcome.Answered answer) || response.isOk()) {
            return false;
        }
        int status = answer.status();
        boolean ofThePage = status >= 500
                ? status != 503
                        && answer.boardWait() == null
                        && !answer.metWaitRule()
                        && failures.count() >= FAILURES_BEFORE_A_SKIP
                : status != 401 && !answer.callsForBackoff();
        return ofThePage && pager.skip(status);
    }

    private long nowMs() {
        return Math.max(attempt.beganMs(), attempt.state().nowMs());
    }
}
