package io.boardpool.worker.poll;

import io.boardpool.common.internal.Durations;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.coordinator.election.Term;
import io.boardpool.coordinator.feed.FeedWriter;
import io.boardpool.coordinator.feed.ItemEdit;
import io.boardpool.coordinator.feed.PollState;
import io.boardpool.worker.board.Outcome;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when the board is read, reads it, and publishes the difference. */
final class BoardReader {
    private static final Logger LOG = LoggerFactory.getLogger(BoardReader.class);

    /** Without a Date header, the board's clock is taken to be at most a minute behind. */
    private static final long UNKNOWN_OFFSET = -60_000;

    /** {@code state} is from just before the read, and {@code beganMs} from just after it was noted in Redis. */
    private record Read(Term term, PollState state, Permit permit, long beganMs, Rereads rereads) {}

    private final PollSettings settings;
    private final LeaderRequests requests;
    private final FeedWriter writer;
    private final Publisher publisher;
    private final FailureCounter failures;

    BoardReader(PollSettings settings, LeaderRequests requests, FeedWriter writer, Publisher publisher) {
        this.settings = settings;
        this.requests = requests;
        this.writer = writer;
        this.publisher = publisher;
        this.failures = new FailureCounter("read", PollField.READ_FAILURES, PollField.READ_FAILING, settings);
    }

    /** Notes whether robots.txt keeps us from reading. True if the notes changed. */
    boolean tidy(Term term, PollState state) {
        String blocked =
                requests.allows(Scan.target(0)) ? "" : "robots.txt disallows /board.json, so the board is not read";
        if (blocked.equals(PollField.BLOCKED.text(state))) {
            return false;
        }
        if (!blocked.isEmpty()) {
            LOG.warn("Polling: {}.", blocked);
        }
        writer.note(term, new PollUpdate().set(PollField.BLOCKED, blocked).fields());
        return true;
    }

    Duration tryRead(Term term, PollState state) {
        publisher.catchUp();
        return requests.withPermit(term, Duration.ZERO, permit -> {
            // Counted as failed beforehand, in case this process does not live to say otherwise.
            long failed = PollField.READ_FAILURES.number(state) + 1;
            PollUpdate ahead = new PollUpdate()
                    .set(PollField.READ_FAILURES, failed)
                    .set(PollField.EARLIEST_READ_MS, permit.grantedMs() + gap().toMillis())
                    .set(
                            PollField.RETRY_READ_MS,
                            permit.grantedMs()
                                    + settings.backoff().after(failed).toMillis());
            // One that was set since the state was loaded stays, because this read may stop at page one.
            if (PollField.FORCE_READ.isIn(state)) {
                ahead.clear(PollField.FORCE_READ);
            }
            long beganMs = writer.note(term, ahead.fields()).facts().number("now");
            try {
                read(new Read(term, state, permit, beganMs, new Rereads(state, beganMs, settings.readMax())));
            } catch (PollFailure failure) {
                PollUpdate notes = new PollUpdate();
                Duration wait = failures.add(state, failure, notes);
                writer.note(
                        term,
                        notes.set(PollField.RETRY_READ_MS, state.nowMs() + wait.toMillis())
                                .fields());
            }
        });
    }

    private void read(Read read) throws PollFailure {
        Term term = read.term();
        PollState state = read.state();
        Deque<Permit> bought = new ArrayDeque<>(List.of(read.permit()));
        Scan.Fetcher fetcher = request -> requests.allows(request.target())
                ? requests.send(
                        term, bought.isEmpty() ? requests.awaitPermit(term, Duration.ZERO) : bought.pop(), request)
                : new Outcome.NotSent("robots.txt disallows one of its pages");
        Scan.Plan plan = new Scan.Plan(
                state.hasBaseline() && read.rereads().mayUseValidators()
                        ? Validator.fromJson(PollField.VALIDATORS.text(state))
                        : List.of(),
                PollField.ODD_WARNING.isIn(state),
                read.rereads().bypassesCaches() || PollField.READ_FAILURES.isIn(state),
                PollField.READ_FAILURES.isIn(state));
        // Only a read that the probe alone asked for may trust updated_at.
        boolean mayStopEarly = state.hasBaseline()
                && state.schedule().isOnlyTriggered(read.beganMs())
                && !PollField.PROBE_DEEP.isIn(state);
        if (!scan(read, fetcher, plan, mayStopEarly ? PollField.UPDATED_AT.text(state) : "")) {
            scan(read, fetcher, plan.withoutValidators(), "");
        }
    }

    /** Returns false if only a scan without validators can tell what is gone. */
    private boolean scan(Read read, Scan.Fetcher fetcher, Scan.Plan plan, String stopAt) throws PollFailure {
        Term term = read.term();
        PollState state = read.state();
        BoardDiff comparison = publisher.compare(new MalformedRecords(UnstoredRecords.in(state.notes())));
        // Before the baseline any copy will do, since it makes no event.
        Freshness freshness = new Freshness(
                state.hasBaseline() ? PollField.FRESHNESS.text(state) : "",
                state.hasBaseline() ? lastReadMs(state) : 0);
        Scan scan = new Scan(fetcher, comparison, plan, freshness, () -> Math.max(read.beganMs(), state.nowMs()));
        // A baseline has no order to keep, so each page is stored as it comes and the board is never held whole.
        Runnable afterPage = state.hasBaseline()
                ? () -> {}
                : () -> publisher.publish(
                        term, comparison.takeEdits(), new PollUpdate(), stored -> new PollUpdate(), false);
        Scan.Coverage coverage = scan.run(stopAt, afterPage);
        if (coverage == Scan.Coverage.AMBIGUOUS) {
            return false;
        }
        if (coverage == Scan.Coverage.TORN) {
            publisher.publish(term, comparison.takeEdits(), taken(freshness), stored -> new PollUpdate(), false);
            throw new PollFailure("the pages of /board.json did not add up, so no removal was published");
        }
        PollUpdate notes = new PollUpdate()
                .clear(PollField.RETRY_READ_MS, PollField.PROBE_DEEP)
                .set(PollField.PROBE_VALUE, PollField.PROBE_SEEN.text(state));
        failures.reset(state, notes);
        if (coverage != Scan.Coverage.FIRST_PAGE) {
            notes.set(
                    PollField.NEXT_READ_MS,
                    state.nowMs() + settings.nextScheduledRead().toMillis());
        }
        if (read.permit().crowded()) {
            // With the budget half gone, a read of many pages earns a gap for each, and leaves agents their share.
            notes.set(PollField.EARLIEST_READ_MS, read.permit().grantedMs() + gap().toMillis() * scan.pageCount());
        }
        if (coverage == Scan.Coverage.OLDER) {
            read.rereads().afterOlderCopy(notes);
            writer.note(term, notes.fields());
        } else {
            publish(read, scan, coverage, comparison, freshness, notes);
        }
        return true;
    }

    private void publish(
            Read read, Scan scan, Scan.Coverage coverage, BoardDiff comparison, Freshness freshness, PollUpdate notes) {
        PollState state = read.state();
        // All that happened before this time is in the pages.
        long copyMs = Math.min(read.beganMs(), freshness.earliestMs());
        notes.set(PollField.FRESHNESS, freshness.toJson());
        List<ItemEdit> edits = new ArrayList<>(comparison.takeEdits());
        boolean whole = coverage != Scan.Coverage.FIRST_PAGE;
        if (whole) {
            edits.addAll(publisher.removals(comparison.removed(coverage == Scan.Coverage.WHOLE, state.nowMs())));
            describeBoard(state, scan, comparison.malformed(), notes);
            if (edits.stream().anyMatch(ItemEdit::announced)
                    && Validator.areAlike(scan.validators(), Validator.fromJson(PollField.VALIDATORS.text(state)))) {
                LOG.warn("Polling: the board has changed and its validators have not, so they are left out for a day.");
                notes.set(
                        PollField.NO_VALIDATORS_UNTIL_MS,
                        state.nowMs() + Duration.ofDays(1).toMillis());
            }
        }
        if (state.hasBaseline() && state.schedule().isOnlyScheduled(read.beganMs())) {
            MissedChanges.suspect(
                    state,
                    edits.stream().filter(ItemEdit::announced).count(),
                    requests.robots().crawlDelay(),
                    notes);
        }
        Function<ItemIndex, PollUpdate> lastNotes = stored -> {
            ExpectedChange expected = ExpectedChange.judge(state, stored, scan.updatedAt());
            boolean settled = read.rereads().after(copyMs, expected, notes);
            if (settled) {
                ExpectedChange.settle(state, stored, notes);
            }
            // A copy that shows nothing new although the probe did may be old, whatever its headers say.
            if (whole && (settled || !edits.isEmpty() || !state.hasBaseline())) {
                notes.set(
                        PollField.COMPLETE_READ_MS,
                        Math.max(Math.max(1, copyMs), PollField.COMPLETE_READ_MS.number(state)));
            }
            return notes.set(PollField.LAST_SUCCESS_MS, state.nowMs());
        };
        publisher.publish(read.term(), edits, taken(freshness), lastNotes, whole);
        if (!state.hasBaseline()) {
            LOG.info("Loaded the board ({} threads) and published the baseline.", comparison.threadCount());
        }
    }

    /** Goes with the first edits, so that an older copy cannot undo them after a crash. */
    private static PollUpdate taken(Freshness freshness) {
        return new PollUpdate().set(PollField.FRESHNESS, freshness.toJson());
    }

    private void describeBoard(PollState state, Scan scan, MalformedRecords malformed, PollUpdate notes) {
        notes.set(PollField.VALIDATORS, Validator.toJson(scan.validators()))
                .set(PollField.UPDATED_AT, scan.updatedAt())
                .set(PollField.BOARD_FIELDS, scan.firstPage().fields())
                .set(PollField.PAGED, scan.firstPage().total() == null && scan.pageCount() == 1 ? "" : "true")
                .set(PollField.CLOCK_OFFSET, requests.clock().offsetMs().orElse(UNKNOWN_OFFSET));
        if (!scan.isUnchanged()) {
            String warning = malformed.warning();
            notes.set(PollField.ODD_WARNING, warning).set(PollField.UNREAD, malformed.unreadJson(state.nowMs()));
            if (!warning.isEmpty() && notes.changes(PollField.ODD_WARNING, state)) {
                LOG.warn("Polling: {}.", warning);
            }
        }
    }

    /** For a read by an earlier release, which leaves no note of its copy's age. */
    private static long lastReadMs(PollState state) {
        return (PollField.FRESHNESS.isIn(state) ? PollField.COMPLETE_READ_MS : PollField.LAST_SUCCESS_MS).number(state);
    }

    private Duration gap() {
        return Durations.max(settings.readGap(), requests.robots().crawlDelay());
    }
}
