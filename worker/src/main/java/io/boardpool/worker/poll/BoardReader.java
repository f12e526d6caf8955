package io.boardpool.worker.poll;

import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.feed.ItemEdit;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.feed.ReadSchedule;
import io.boardpool.coordinator.feed.StoredCopy;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.poll.Pager.Coverage;
import io.boardpool.worker.poll.ReadProfile.ExpectedChange;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a read from its first permit, through one page in each step, to the publishing of what it found. */
record BoardReader(
        ReadProfile profile, PollSettings settings, LeaderRequests requests, FeedWriter writer, Publisher publisher) {
    private static final Logger LOG = LoggerFactory.getLogger(BoardReader.class);

    /** Without a Date header, the board's clock is taken to be at most a minute behind. */
    private static final long UNKNOWN_OFFSET_MS = -60_000;

    /** Stores whether robots.txt forbids reading. True if that has changed. */
    boolean updateBlocked(PollState state) {
        boolean allowed = requests.gateway().allows(profile.firstTarget());
        String blocked = allowed ? "" : "robots.txt disallows " + profile.route() + ", so the board is not read";
        if (blocked.equals(state.schedule().blocked())) {
            return false;
        }
        if (!allowed) {
            LOG.warn("Polling: {}.", blocked);
        }
        writer.update(state.term(), state.schedule().block(blocked));
        return true;
    }

    Duration tryRead(PollState state) {
        publisher.catchUp(profile);
        return requests.withPermit(state.term(), Duration.ZERO, permit -> {
            Duration retry =
                    settings.backoff().after(state.schedule().failures().count() + 1);
            PollUpdate begin = state.schedule().begin(gapEndMs(permit, 1), permit.grantedMs() + retry.toMillis());
            long beganMs = writer.update(state.term(), begin).loadedMs();
            Scan scan = newScan(new ReadAttempt(state, permit, beganMs, settings.readMax()), false);
            requests.send(state.term(), permit, scan.nextRequest(), response -> takePage(scan, response));
        });
    }

    private Scan newScan(ReadAttempt read, boolean inFull) {
        return new Scan(profile, read, publisher.newDiff(read.state().copy()), inFull);
    }

    private void takePage(Scan scan, PollResponse response) {
        PollState state = scan.read.state();
        try {
            Optional<Coverage> end = scan.accept(response);
            if (!state.hasBaseline() && !end.equals(Optional.of(Coverage.STALE_COPY))) {
                // A baseline needs no order, so each page is stored as it comes, which saves memory.
                publisher.publishPart(state, scan.diff.takeEdits(), new PollUpdate());
            }
            if (end.isPresent()) {
                conclude(scan, end.get());
            } else {
                requestPage(scan);
            }
        } catch (PollFailure failure) {
            PollUpdate update = new PollUpdate();
            long retryMs = failures().add(state.schedule().failures(), failure, state.nowMs(), update);
            writer.update(state.term(), update.add(state.schedule().retryAt(retryMs)));
        }
    }

    private void requestPage(Scan scan) throws PollFailure {
        BoardRequest request = scan.nextRequest();
        if (!requests.gateway().allows(request.target())) {
            throw new PollFailure(request, new Outcome.NotSent("robots.txt disallows one of its pages"));
        }
        requests.sendLater(scan.read.state().term(), request, response -> takePage(scan, response));
    }

    private void conclude(Scan scan, Coverage coverage) throws PollFailure {
        PollState state = scan.read.state();
        switch (coverage) {
            case AMBIGUOUS -> requestPage(newScan(scan.read, true));
            case INCONSISTENT -> {
                publisher.publishPart(state, scan.diff.takeEdits(), freshnessOf(scan));
                throw new PollFailure(
                        "the pages of " + profile.route() + " did not add up, so no removal was published");
            }
            case STALE_COPY ->
                writer.update(state.term(), reschedule(scan, coverage).add(scan.read.reread(true, profile.route())));
            case WHOLE, WHOLE_BY_COUNT, FIRST_PAGE -> publish(scan, coverage);
        }
    }

    /** The schedule after a read that did not fail. */
    private PollUpdate reschedule(Scan scan, Coverage coverage) {
        PollState state = scan.read.state();
        ReadSchedule schedule = state.schedule();
        PollUpdate update = schedule.succeed().add(failures().reset(schedule.failures()));
        if (coverage != Coverage.FIRST_PAGE) {
            update.add(schedule.scheduleAt(state.msAfter(settings.nextScheduledRead())));
        }
        if (scan.read.permit().budgetHalfUsed()) {
            // With half of the budget in use, a gap for each page leaves the agents their share.
            update.add(schedule.notBefore(gapEndMs(scan.read.permit(), scan.pages())));
        }
        return update;
    }

    private void publish(Scan scan, Coverage coverage) {
        PollState state = scan.read.state();
        boolean whole = coverage != Coverage.FIRST_PAGE;
        PollUpdate update = reschedule(scan, coverage).add(freshnessOf(scan));
        List<ItemEdit> edits = new ArrayList<>(scan.diff.takeEdits());
        if (whole) {
            edits.addAll(publisher.removals(scan.diff.removed(coverage == Coverage.WHOLE, state.nowMs())));
            update.add(describeBoard(scan, edits.stream().anyMatch(ItemEdit::announced)));
        }
        long changes = edits.stream().filter(ItemEdit::announced).count();
        if (changes > 0 && state.hasBaseline() && state.schedule().isOnlyScheduled(scan.read.beganMs())) {
            update.add(
                    MissedChanges.suspect(state, profile.probe(state.probe().name()), changes, requests.crawlDelay()));
        }
        Function<ItemIndex, PollUpdate> last =
                items -> update.add(updateAfterRead(scan, items, whole, !edits.isEmpty()));
        publisher.publish(state, edits, freshnessOf(scan), last, whole);
        if (!state.hasBaseline()) {
            LOG.info("Loaded the board ({} threads) and published the baseline.", scan.diff.threadCount());
        }
    }

    /** What a complete read has learned about the board itself. */
    private PollUpdate describeBoard(Scan scan, boolean changed) {
        PollState state = scan.read.state();
        StoredCopy copy = state.copy();
        Pager.Summary board = scan.pager.summary();
        long offsetMs = requests.gateway().clock().offsetMs().orElse(UNKNOWN_OFFSET_MS);
        PollUpdate update = copy.setBoard(board.updatedAt(), board.boardFields(), board.paged(), offsetMs)
                .add(copy.setValidators(board.validators()));
        if (!board.unchanged()) {
            String warning = scan.diff.malformed().warning();
            update.add(copy.setMalformed(warning, scan.diff.malformed().unstoredJson(state.nowMs())));
            if (!warning.isEmpty() && !warning.equals(copy.oddWarning())) {
                LOG.warn("Polling: {}.", warning);
            }
        }
        if (changed && board.sameValidators()) {
            LOG.warn("Polling: the board has changed and its validators have not, so they are left out for a day.");
            update.add(copy.suspendValidators(state.msAfter(Duration.ofDays(1))));
        }
        return update;
    }

    /** Decides, given the items with the read's edits applied, how new the copy is and whether to read again. */
    private PollUpdate updateAfterRead(Scan scan, ItemIndex items, boolean whole, boolean edited) {
        ReadAttempt read = scan.read;
        PollState state = read.state();
        long copyMs = Math.min(read.beganMs(), scan.freshness.earliestMs());
        ReadProfile.Expectations expectations = profile.expectations().apply(state);
        ExpectedChange expected = expectations.find(items, scan.pager.summary().updatedAt());
        boolean tooOld = read.isTooOld(copyMs, expected);
        boolean stillExpected = expected == ExpectedChange.MISSING && (tooOld || read.hasRereadsLeft());
        PollUpdate update = tooOld || stillExpected
                ? read.reread(tooOld, profile.route())
                : state.schedule().rereads().end();
        if (!stillExpected) {
            update.add(expectations.clear(items));
        }
        // A copy that shows nothing new although the probe did may be old, whatever its headers say.
        if (whole && (!stillExpected || edited || !state.hasBaseline())) {
            update.add(state.copy().completeAt(copyMs));
        }
        return update.add(state.copy().succeedAt(state.nowMs()));
    }

    /** Written with the first edits too, so that an older copy cannot undo them after a crash. */
    private static PollUpdate freshnessOf(Scan scan) {
        return scan.read.state().copy().setFreshness(scan.freshness.toJson());
    }

    private FailurePolicy failures() {
        return new FailurePolicy("read", settings);
    }

    private long gapEndMs(Permit permit, int gaps) {
        return permit.grantedMs() + settings.gap(requests.crawlDelay()).toMillis() * gaps;
    }
}
