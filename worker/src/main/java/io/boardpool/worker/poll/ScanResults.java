package io.boardpool.worker.poll;

import io.boardpool.common.ChangeType;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.feed.ItemEdit;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.coordinator.feed.PollUpdate;
import io.boardpool.coordinator.feed.ReadSchedule;
import io.boardpool.coordinator.feed.StoredCopy;
import io.boardpool.coordinator.feed.StoredItem;
import io.boardpool.worker.poll.Pager.Coverage;
import io.boardpool.worker.poll.ReadProfile.ExpectedChange;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Publishes what a scan has found, and stores what its end means for the schedule. */
record ScanResults(
        ReadProfile profile,
        PollSettings settings,
        LeaderRequests requests,
        FeedWriter writer,
        Publisher publisher,
        FailurePolicy failures) {
    private static final Logger LOG = LoggerFactory.getLogger(ScanResults.class);

    /** Without a Date header, the board's clock is taken to be at most a minute behind. */
    private static final long UNKNOWN_OFFSET_MS = -60_000;

    /** Once for each scan: the probe's value from before it no longer calls for a read. */
    static PollUpdate takeTrigger(Scan scan) {
        boolean first = !scan.tookTrigger;
        scan.tookTrigger = true;
        return first ? scan.read.attempt.state().schedule().takeTrigger() : new PollUpdate();
    }

    /** Publishes edits that do not end the scan. */
    void publishPart(Scan scan, PollState state, List<ItemEdit> edits) {
        if (!edits.isEmpty()) {
            scan.changes += edits.stream().filter(ItemEdit::announced).count();
            publisher.publish(state, edits, freshnessOf(scan.read), items -> new PollUpdate(), false);
        }
    }

    /** {@code state} is from before the last page. */
    void conclude(Scan scan, PollState state, Coverage coverage) throws PollFailure {
        Read read = scan.read;
        switch (coverage) {
            case INCONSISTENT, AMBIGUOUS -> {
                publishPart(scan, state, read.diff.takeEdits());
                throw new PollFailure(
                        "the pages of " + read.section.route() + " did not add up, so no removal was published");
            }
            case STALE_COPY ->
                writer.updateSection(
                        state, reschedule(scan, state, coverage).add(read.attempt.reread(true, read.section.route())));
            case COUNTERS_MATCH ->
                writer.updateSection(
                        state,
                        reschedule(scan, state, coverage).add(state.copy().succeedAt(state.nowMs())));
            case WHOLE, WHOLE_BY_COUNT, FIRST_PAGE -> publish(scan, state, coverage);
        }
    }

    /** The schedule after a scan that did not fail. */
    private PollUpdate reschedule(Scan scan, PollState state, Coverage coverage) {
        ReadSchedule schedule = state.schedule();
        PollUpdate update = schedule.succeed().add(takeTrigger(scan)).add(failures.reset(schedule.failures()));
        if (coverage != Coverage.FIRST_PAGE) {
            long latestMs = coverage == Coverage.COUNTERS_MATCH
                    ? state.copy().completeReadMs() + settings.countersSuffice().toMillis()
                    : NextStep.NEVER;
            update.add(schedule.scheduleAt(Math.min(state.msAfter(settings.nextScheduledRead()), latestMs)));
        }
        return update;
    }

    private void publish(Scan scan, PollState state, Coverage coverage) {
        Read read = scan.read;
        boolean whole = coverage != Coverage.FIRST_PAGE;
        PollUpdate update = reschedule(scan, state, coverage).add(freshnessOf(read));
        List<ItemEdit> edits = new ArrayList<>(read.diff.takeEdits());
        if (read.diff.lostMalformedRecords()) {
            // Any of them may be a stored item or a post in doubt, so only the next scan can tell what is missing.
            update.add(state.schedule().force());
        } else if (whole) {
            edits.addAll(removals(scan, state, coverage == Coverage.WHOLE));
        }
        long changes = scan.changes + edits.stream().filter(ItemEdit::announced).count();
        if (whole) {
            update.add(describeBoard(read, state, changes > 0)).add(state.scan().complete());
            if (read.pages() > 1 && state.scan().again()) {
                update.add(state.schedule().force());
            }
        }
        if (changes > 0
                && state.isLoaded()
                && read.attempt.state().schedule().isOnlyScheduled(read.attempt.beganMs())) {
            update.add(
                    MissedChanges.suspect(state, profile.probe(state.probe().name()), changes, requests.crawlDelay()));
        }
        if (!state.isLoaded()) {
            update.add(state.markLoaded());
        }
        boolean complete = whole && !read.diff.lostMalformedRecords();
        boolean edited = changes > 0 || !edits.isEmpty();
        boolean baseline = !state.isLoaded() && state.section().isEmpty();
        publisher.publish(
                state,
                edits,
                freshnessOf(read),
                items -> update.add(updateAfterRead(read, state, items, complete, edited)),
                baseline);
        if (!state.isLoaded()) {
            LOG.info(
                    "Loaded {} ({}){}.",
                    state.section().isEmpty() ? "the board" : state.section(),
                    read.pager.progress(),
                    baseline ? " and published the baseline" : "");
        }
    }

    /** An item that the news has shown since the scan began may have come after its page was read. */
    private List<ItemEdit> removals(Scan scan, PollState state, boolean sawEveryThread) {
        List<StoredItem> missing =
                publisher.untouchedSince(scan.from, scan.read.diff.removed(sawEveryThread, state.nowMs()));
        Set<String> forgotten = scan.read.pager.forgotten(missing);
        return missing.stream()
                .map(stored -> new ItemEdit(ChangeType.REMOVED, stored, !forgotten.contains(stored.field())))
                .toList();
    }

    /** What a complete read has learned about the board itself. */
    private PollUpdate describeBoard(Read read, PollState state, boolean changed) {
        StoredCopy copy = state.copy();
        Pager.Summary board = read.pager.summary();
        PollUpdate update = board.learned()
                .add(copy.setPages(read.pages()))
                .add(copy.setClockOffset(requests.gateway().clock().offsetMs().orElse(UNKNOWN_OFFSET_MS)));
        if (state.news().changedMs() <= read.attempt.beganMs()) {
            update.add(copy.setUpdatedAt(board.updatedAt()));
        }
        if (read.diff.lostMalformedRecords()) {
            return update.add(copy.setValidators(""));
        }
        if (!board.unchanged()) {
            String warning = read.diff.malformed().warning();
            update.add(copy.setMalformed(warning, read.diff.malformed().unstoredJson(state.nowMs())));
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
    private PollUpdate updateAfterRead(Read read, PollState state, ItemIndex items, boolean complete, boolean edited) {
        ReadAttempt attempt = read.attempt;
        items.rememberPages(state.section(), read.pager.knownPages());
        ReadProfile.Expectations expectations = profile.expectations().apply(attempt.state());
        ExpectedChange expected = expectations.find(items, read.pager.summary().updatedAt());
        boolean tooOld = attempt.isTooOld(read.copyMs(), expected);
        boolean stillExpected = expected == ExpectedChange.MISSING && (tooOld || attempt.hasRereadsLeft());
        PollUpdate update = tooOld || stillExpected
                ? attempt.reread(tooOld, read.section.route())
                : state.schedule().rereads().end();
        if (!stillExpected) {
            update.add(expectations.clear(items));
        }
        // A copy that shows nothing new although the probe did may be old, whatever its headers say.
        if (complete && (!stillExpected || edited || !state.isLoaded())) {
            update.add(state.copy().completeAt(read.copyMs()));
        }
        return update.add(state.copy().succeedAt(state.nowMs()));
    }

    /** Written with the first edits too, so that an older copy cannot undo them after a crash. */
    private static PollUpdate freshnessOf(Read read) {
        return read.attempt.state().copy().setFreshness(read.freshness.toJson());
    }
}
